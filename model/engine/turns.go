package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/agent"
)

// turnQueue runs turns one at a time.
type turnQueue struct {
	mu         sync.Mutex
	waiting    []model.Command
	cancelTurn context.CancelFunc // nil while no turn runs
	// skips end the waits for servers that are under way.
	skips map[*func()]bool
	// behind lists the servers that a turn has gone on without. None waits for them again.
	behind []string
}

func (e *Engine) enqueue(command model.Command) {
	q := &e.turns
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.cancelTurn != nil {
		q.waiting = append(q.waiting, command)
		e.showQueue()
		return
	}
	e.startTurn(command)
}

func (e *Engine) unqueue() {
	q := &e.turns
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) > 0 {
		q.waiting = q.waiting[:len(q.waiting)-1]
		e.showQueue()
	}
}

func (e *Engine) showQueue() {
	labels := make([]string, len(e.turns.waiting))
	for i, command := range e.turns.waiting {
		switch c := command.(type) {
		case model.Submit:
			labels[i] = c.Text
		case model.Clear:
			labels[i] = "/clear"
		case model.Resume:
			labels[i] = "/resume " + c.ID
		case model.Compact:
			labels[i] = "/compact"
		default:
			labels[i] = "/pipeline"
		}
	}
	e.show(model.QueueChanged{Queue: labels})
}

// startTurn is called with the queue locked, so that a Cancel right after a Submit finds the turn.
func (e *Engine) startTurn(command model.Command) {
	q := &e.turns
	ctx, cancel := context.WithCancel(e.ctx)
	q.cancelTurn = cancel
	e.spawn(func() {
		defer cancel()
		e.show(model.TurnStarted{})
		ended := e.runTurn(ctx, command)

		q.mu.Lock()
		defer q.mu.Unlock()
		e.show(ended)
		if q.cancelTurn = nil; len(q.waiting) > 0 {
			next := q.waiting[0]
			q.waiting = q.waiting[1:]
			e.showQueue()
			e.startTurn(next)
		}
	})
}

func (e *Engine) runTurn(ctx context.Context, command model.Command) model.TurnEnded {
	c := e.conversation.Load()
	c.takeUsage()
	outcome, err := c.perform(ctx, command)
	e.setup.endTurn()
	c.closeLooseCalls()
	if unsaved := e.conversation.Load().sync(); unsaved != nil && !strings.Contains(fmt.Sprint(err), unsaved.Error()) {
		err = errors.Join(err, unsaved)
	}

	ended := model.TurnEnded{Ending: outcome.Ending, Text: outcome.Text, Fault: model.FaultOf(err), Usage: c.takeUsage()}
	switch {
	case err == nil:
		ended.Ending = model.EndDone
	case ctx.Err() != nil:
		ended.Ending, ended.Fault, ended.Error = model.EndCancelled, model.FaultInterrupted, "cancelled"
	case outcome.Ending == "" || outcome.Ending == model.EndDone:
		ended.Ending, ended.Error = model.EndFailed, err.Error()
	default:
		ended.Error = err.Error()
	}
	return ended
}

func (c *conversation) perform(ctx context.Context, command model.Command) (agent.Outcome, error) {
	e := c.engine
	switch turn := command.(type) {
	case model.Submit:
		return c.submit(ctx, turn)
	case model.Clear, model.Resume:
		return agent.Outcome{}, e.switchConversation(turn)
	case model.Compact:
		return agent.Outcome{}, c.agent.Compact(ctx)
	case model.RunPipeline:
		return c.runPipeline(ctx, turn)
	case model.ResumePipeline:
		return c.resumePipeline(ctx)
	case model.SetModel, model.SetMode:
		return agent.Outcome{}, e.Send(turn)
	}
	return agent.Outcome{}, fmt.Errorf("%T is not a turn", command)
}

func (q *turnQueue) cancel() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.cancelTurn != nil {
		q.cancelTurn()
	}
}

// skippable returns a context that ends on [model.SkipWait].
func (q *turnQueue) skippable(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	skip := (func())(cancel)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.skips == nil {
		q.skips = map[*func()]bool{}
	}
	q.skips[&skip] = true
	return ctx, func() {
		cancel()
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.skips, &skip)
	}
}

func (q *turnQueue) skipWait() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for skip := range q.skips {
		(*skip)()
	}
}

// leftBehind returns the servers that have been connecting ever since a turn went on without them.
func (q *turnQueue) leftBehind(catalog *model.Catalog) []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.behind = slices.DeleteFunc(q.behind, func(name string) bool {
		status, _ := catalog.Status(name)
		return status.State != model.StateConnecting
	})
	return slices.Clone(q.behind)
}

func (q *turnQueue) leaveBehind(servers []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.behind = slices.Compact(slices.Sorted(slices.Values(append(q.behind, servers...))))
}
