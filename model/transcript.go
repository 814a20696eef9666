package model

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Conversation is the part of [State] that belongs to the open conversation.
type Conversation struct {
	ID string
	// Transcript grows at its end, and loses items only there, on a retry.
	Transcript []*Item
	Usage      Usage
	// Context is the size of the latest request and reply, in tokens.
	Context int
	// Pipeline is the latest pipeline run, if any.
	Pipeline *Item

	streaming []*Item // the items of the reply that is arriving
}

// ItemKind is what a transcript item shows.
type ItemKind string

// The kinds of item.
const (
	ItemUser      ItemKind = "user"
	ItemReply     ItemKind = "reply"
	ItemReasoning ItemKind = "reasoning"
	ItemCall      ItemKind = "call"
	ItemPipeline  ItemKind = "pipeline" // Text is its name
	ItemInfo      ItemKind = "info"
	ItemError     ItemKind = "error"
)

// Item is one block of the transcript.
type Item struct {
	Kind ItemKind
	Time time.Time
	// Version rises with each change, so that a view can cache its rendering.
	Version int
	// Text only grows while Streaming.
	Text      string
	Streaming bool
	Attached  []string
	Call      *CallView
	Steps     []Step

	growing strings.Builder
}

// CallView is a call with all that is known of it.
type CallView struct {
	Call
	Status   CallStatus
	Progress *Progress
	Output   Output
	Elapsed  Milliseconds
}

func (c *Conversation) apply(record Record) {
	switch e := record.Event.(type) {
	case UserSaid:
		c.add(ItemUser, record.Time, e.Text).Attached = e.Attached
	case TextDelta:
		c.grow(ItemReply, record.Time, e.Text)
	case ReasoningDelta:
		c.grow(ItemReasoning, record.Time, e.Text)
	case Retrying:
		c.Transcript = c.Transcript[:len(c.Transcript)-len(c.streaming)]
		c.streaming = nil
		c.add(ItemInfo, record.Time, e.String())
	case ModelSaid:
		c.finishReply(record.Time, e)
	case Compacted:
		if len(e.Elided)+e.Summarised > 0 {
			c.Usage, c.Context = c.Usage.Plus(e.Usage), 0
			c.add(ItemInfo, record.Time, e.String())
		}
	case PipelineStarted:
		c.Pipeline = c.add(ItemPipeline, record.Time, e.File.Name)
		c.Pipeline.Steps = slices.Clone(e.Steps)
	case Step:
		if c.Pipeline != nil && e.Index >= 0 && e.Index < len(c.Pipeline.Steps) {
			c.Pipeline.Steps[e.Index] = e
			c.Pipeline.Version++
		}
	}
}

func (c *Conversation) add(kind ItemKind, at time.Time, text string) *Item {
	item := &Item{Kind: kind, Time: at, Text: text}
	c.Transcript = append(c.Transcript, item)
	return item
}

func (c *Conversation) grow(kind ItemKind, at time.Time, text string) {
	if len(c.streaming) == 0 || c.streaming[len(c.streaming)-1].Kind != kind {
		c.streaming = append(c.streaming, c.add(kind, at, ""))
	}
	item := c.streaming[len(c.streaming)-1]
	item.growing.WriteString(text)
	item.Text, item.Streaming = item.growing.String(), true
	item.Version++
}

func (c *Conversation) finishReply(at time.Time, said ModelSaid) {
	c.Usage = c.Usage.Plus(said.Usage)
	if total := said.Usage.Total(); total > 0 {
		c.Context = total
	}
	if len(c.streaming) == 0 && said.Message != nil {
		if said.Message.Reasoning != "" {
			c.add(ItemReasoning, at, said.Message.Reasoning)
		}
		if said.Message.Text != "" {
			c.add(ItemReply, at, said.Message.Text)
		}
	}
	c.endStreaming()
}

func (c *Conversation) endStreaming() {
	for _, item := range c.streaming {
		item.Streaming = false
		item.Version++
	}
	c.streaming = nil
}

func (c *Conversation) endTurn(at time.Time, ended TurnEnded) {
	c.endStreaming()
	switch ended.Ending {
	case EndDone:
	case EndCancelled:
		c.add(ItemInfo, at, "Cancelled.")
	default:
		c.add(ItemError, at, ended.Error)
	}
}

// String describes the retry for a person.
func (r Retrying) String() string {
	return fmt.Sprintf("%s; trying again in %s (%d of %d)", r.Cause, r.Delay.Duration(), r.Attempt, r.Of)
}

// String describes the compaction for a person.
func (c Compacted) String() string {
	return fmt.Sprintf("Compacted: %d results moved to artifacts, %d messages summarised.", len(c.Elided), c.Summarised)
}
