package tuitest

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
)

// clock moves only when a test pauses. Every time of day is 10:42, and everything takes 38 ms.
type clock struct {
	passed time.Duration
	timers []timer
}

type timer struct {
	set, delay time.Duration
	msg        tea.Msg
}

func morning() time.Time { return time.Date(2026, time.March, 14, 10, 42, 0, 0, time.UTC) }

func (c *clock) Now() time.Time          { return morning().Add(c.passed) }
func (*clock) Local(time.Time) time.Time { return morning() }
func (*clock) Took(time.Duration) string { return "38 ms" }

func (c *clock) After(delay time.Duration, msg tea.Msg) tea.Cmd {
	c.timers = append(c.timers, timer{c.passed, delay, msg})
	return nil
}

func (c *clock) due(t timer) bool { return t.set+t.delay <= c.passed }
func (*clock) brief(t timer) bool { return t.delay < 100*time.Millisecond }

func (c *clock) fire(ripe func(timer) bool) (messages []tea.Msg) {
	for _, t := range c.timers {
		if ripe(t) {
			messages = append(messages, t.msg)
		}
	}
	c.timers = slices.DeleteFunc(c.timers, ripe)
	return messages
}
