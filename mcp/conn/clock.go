package conn

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// clock ends a call that is silent for too long, or takes too long in all.
type clock struct {
	silence time.Duration
	total   *time.Timer

	mu        sync.Mutex
	quiet     *time.Timer
	questions int // while any is open, silence does not count
	stopped   bool
}

func startClock(silence, total time.Duration, expire context.CancelCauseFunc) *clock {
	return &clock{
		silence: silence,
		quiet: time.AfterFunc(silence, func() {
			expire(fmt.Errorf("the server was silent for %s, so the request was cancelled; if it needs longer, raise \"timeout\" in its entry", silence))
		}),
		total: time.AfterFunc(total, func() {
			expire(fmt.Errorf("the request took %s and was cancelled; if it needs longer, raise \"limits.callTotal\"", total))
		}),
	}
}

// heard starts the silence afresh.
func (c *clock) heard() { c.hold(0) }

// hold counts questions as they open and close.
func (c *clock) hold(questions int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.questions += questions; c.questions > 0 || c.stopped {
		c.quiet.Stop()
	} else {
		c.quiet.Reset(c.silence)
	}
}

func (c *clock) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
	c.quiet.Stop()
	c.total.Stop()
}
