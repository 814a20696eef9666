package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/agent"
	"github.com/patchbay-mcp/patchbay/model/permission"
)

// conversation joins a session, its history and its agent. It is the [agent.Stage].
type conversation struct {
	engine  *Engine
	session model.Session
	agent   *agent.Agent

	// mu makes the journal, the history and the readers see one order.
	mu       sync.Mutex
	history  agent.History
	pipeline model.PipelineStarted // the latest run, with its steps as they stand
	usage    model.Usage           // since the turn began
	// unwritten holds the records that have been shown and that the journal could not take yet.
	unwritten []model.Record
	// borrowed is true if the pipeline run belongs to a journal that this session does not write.
	borrowed bool
}

func (e *Engine) switchConversation(command model.Command) error {
	if e.config.Fixed {
		return model.FaultUsage.Errorf("this session holds one conversation; begin or open another in your editor")
	}
	if resume, ok := command.(model.Resume); ok {
		return e.resume(resume.ID)
	}
	return e.begin("")
}

func (e *Engine) begin(id string) error {
	session, err := e.config.Sessions.Create(id)
	if err != nil {
		return err
	}
	e.open(session, nil)
	return nil
}

func (e *Engine) resume(id string) error {
	if id == "" {
		stored, err := e.config.Sessions.List()
		if err != nil {
			return err
		}
		stored = slices.DeleteFunc(stored, func(info model.SessionInfo) bool { return strings.HasPrefix(info.ID, model.RemoteIDPrefix) })
		if len(stored) == 0 {
			return model.FaultUsage.Errorf("this project has no conversation to continue; start one first")
		}
		id = stored[0].ID
	}
	if c := e.conversation.Load(); c != nil && strings.HasPrefix(c.session.ID(), id) {
		return nil
	}
	session, records, err := e.config.Sessions.Open(id)
	if err != nil {
		return err
	}
	e.open(session, records)
	return nil
}

// open makes a session the open conversation, and replays its records.
func (e *Engine) open(session model.Session, records []model.Record) {
	c := &conversation{engine: e, session: session}
	c.agent = &agent.Agent{
		Stage: c, Host: e.config.Host, Session: session, History: &c.history,
		Masker: e.config.Masker, Workspace: e.config.Workspace, MaxTurns: e.config.MaxTurns,
	}
	for i := range records {
		records[i].Replayed = true
		c.fold(records[i].Event)
	}
	c.borrowed = !session.Saved()
	if previous := e.conversation.Swap(c); previous != nil {
		if err := previous.close(); err != nil {
			e.show(model.Warning{Code: "journal_failed", Message: err.Error()})
		}
	}
	e.show(model.Opened{ID: session.ID()})
	e.feed.publish(records...)
	e.setup.mu.Lock()
	e.setup.resumed = c.history.LastModel()
	e.setup.mu.Unlock()
	e.openModel()
	c.closeLooseCalls()
}

// closeLooseCalls gives a result to each call that has none, so that none runs again.
func (c *conversation) closeLooseCalls() {
	for _, event := range c.history.Loose() {
		_ = c.Emit(event) // it waits for the next write, which reports a failure
	}
}

// Await implements [agent.Stage].
func (c *conversation) Await(ctx context.Context, want func(server string) bool) []string {
	e := c.engine
	var awaited, stillBehind []string
	behindBefore := e.turns.leftBehind(e.Catalog())
	for _, server := range e.Catalog().Servers {
		switch {
		case server.State != model.StateConnecting || !want(server.Name):
		case slices.Contains(behindBefore, server.Name):
			stillBehind = append(stillBehind, server.Name)
		default:
			awaited = append(awaited, server.Name)
		}
	}
	wait := ctx
	if len(awaited) > 0 {
		var release func()
		wait, release = e.turns.skippable(ctx)
		defer release()
		e.show(model.Waiting{Servers: awaited})
		defer e.show(model.Waiting{})
	}
	behind := e.config.Host.Await(wait, func(server string) bool { return want(server) && !slices.Contains(stillBehind, server) })
	if ctx.Err() == nil {
		e.turns.leaveBehind(behind)
	}
	return append(behind, stillBehind...)
}

// Ask implements [agent.Stage].
func (c *conversation) Ask(ctx context.Context, question model.Question) model.Answer {
	return c.engine.ask(ctx, question)
}

// Origin implements [agent.Stage].
func (c *conversation) Origin(call model.Call) model.Origin {
	return model.Origin{Conversation: c.session.ID(), Call: call.ID, Caller: caller{c, call}, Artifacts: c.session}
}

// Model implements [agent.Stage].
func (c *conversation) Model() (model.Model, error) { return c.engine.model() }

// Policy implements [agent.Stage].
func (c *conversation) Policy() *permission.Policy { return c.engine.policy() }

// Allow implements [agent.Stage].
func (c *conversation) Allow(patterns []string) {
	if !c.engine.config.Remote {
		c.engine.setup.allowForTurn(patterns)
	}
}
