package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
)

// Emit implements [agent.Stage].
func (c *conversation) Emit(event model.Event) error {
	record := c.engine.record(event)
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	if model.Durable(record.Event) {
		c.unwritten = append(c.unwritten, record)
		if err = c.write(); err != nil && !hasHappened(record.Event) {
			c.unwritten = c.unwritten[:len(c.unwritten)-1]
			return err
		}
		c.fold(record.Event)
	}
	c.engine.feed.publish(record)
	return err
}

// hasHappened tells an event that is true whether or not the journal takes it
// from one that announces a step, which is then not taken.
func hasHappened(event model.Event) bool {
	switch e := event.(type) {
	case model.ModelSaid, model.Call, model.CallEnded:
		return true
	case model.Step:
		return e.Status != model.StepRunning
	}
	return false
}

// write hands the unwritten records to the journal, in order. It is called with mu held.
func (c *conversation) write() error {
	for i, record := range c.unwritten {
		if err := c.session.Append(record); err != nil {
			c.unwritten = c.unwritten[i:]
			return err
		}
	}
	c.unwritten = nil
	return nil
}

// sync makes all that has happened durable.
func (c *conversation) sync() error {
	c.mu.Lock()
	err := c.write()
	c.mu.Unlock()
	return cmp.Or(err, c.session.Sync())
}

func (c *conversation) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var lost error
	if c.write() != nil { // the turn has given the cause
		lost = fmt.Errorf("conversation %s closed with %d of its records unsaved; a resume shows how far it got", c.session.ID(), len(c.unwritten))
	}
	return errors.Join(lost, c.session.Close())
}

func (c *conversation) fold(event model.Event) {
	c.history.Apply(event)
	switch e := event.(type) {
	case model.ModelSaid:
		c.usage = c.usage.Plus(e.Usage)
	case model.Compacted:
		c.usage = c.usage.Plus(e.Usage)
	case model.PipelineStarted:
		c.pipeline, c.borrowed = e, false
		c.pipeline.Steps = slices.Clone(e.Steps)
	case model.Step:
		if e.Index >= 0 && e.Index < len(c.pipeline.Steps) {
			c.pipeline.Steps[e.Index] = e
		}
	}
}

// takeUsage returns the tokens used since it was last called.
func (c *conversation) takeUsage() (usage model.Usage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	usage, c.usage = c.usage, model.Usage{}
	return usage
}
