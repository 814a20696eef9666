// Package agent is the turn loop: it asks a model, runs the calls that the model
// makes, and asks again until the model has an answer.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/permission"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// Stage is the conversation in which an agent acts. Its methods are safe for concurrent use.
type Stage interface {
	// Emit masks an event, journals it if it is durable, folds it into the
	// history and shows it. Only the journal can fail.
	Emit(event model.Event) error
	Ask(ctx context.Context, question model.Question) model.Answer
	Origin(call model.Call) model.Origin
	// Await is [model.Host.Await], shown to the user, who may cut it short.
	Await(ctx context.Context, want func(server string) bool) (behind []string)
	Model() (model.Model, error)
	Policy() *permission.Policy
	// Allow adds allow rules until the turn ends.
	Allow(patterns []string)
}

// Agent runs the turns of one conversation, one at a time.
type Agent struct {
	Stage     Stage
	Host      model.Host
	Session   model.Session
	History   *History
	Masker    *safe.Masker
	Workspace string
	// MaxTurns replaces the limit in the settings, unless it is zero.
	MaxTurns int

	shelf   shelf
	briefed briefed
	met     metServers
	warned  map[string]bool
}

// Outcome is how a run of the loop ended. Its error says why, for any ending but done.
type Outcome struct {
	Ending model.Ending
	Text   string
}

// Run has the model answer the history as it stands. If only is not nil, the
// model gets just the MCP tools that those patterns mean. Whatever the ending,
// each call in the history has its result.
func (a *Agent) Run(ctx context.Context, only []string) (Outcome, error) {
	limit := a.MaxTurns
	if limit == 0 {
		limit = a.Host.Settings().Limits.MaxTurns
	}
	for range limit {
		reply, err := a.request(ctx, only)
		if err != nil {
			return Outcome{Ending: model.EndFailed}, err
		}
		if len(reply.Message.Calls) == 0 || reply.Stop == model.StopRefusal {
			return conclude(reply)
		}
		if err := a.runCalls(ctx, reply.Message.Calls, only); err != nil {
			return Outcome{Ending: model.EndFailed}, err
		}
	}
	return Outcome{Ending: model.EndMaxTurns}, fmt.Errorf("the model had no answer after %d requests; tell it to go on, or raise --max-turns", limit)
}

func conclude(reply model.ModelReply) (Outcome, error) {
	text := reply.Message.Text
	switch reply.Stop {
	case model.StopLength:
		return Outcome{model.EndLength, text}, errors.New("the reply stopped at the model's output limit; tell it to go on")
	case model.StopRefusal:
		return Outcome{model.EndRefusal, text}, errors.New("the model refused to answer, and will not see this turn again; reword the request or choose another model")
	}
	return Outcome{model.EndDone, text}, nil
}

// request makes one model request, after making room for it if need be.
func (a *Agent) request(ctx context.Context, only []string) (model.ModelReply, error) {
	llm, err := a.Stage.Model()
	if err != nil {
		return model.ModelReply{}, err
	}
	if a.crowded(llm.Info()) {
		if _, err := a.compact(ctx, llm, whenCrowded); err != nil {
			return model.ModelReply{}, err
		}
	}
	for squeezes := 0; ; squeezes++ {
		reply, refusal := a.stream(ctx, llm, only)
		if !errors.Is(refusal, model.ErrContextFull) || squeezes == maxSqueezes {
			return reply, refusal
		}
		if shrunk, err := a.compact(ctx, llm, whenRefused); !shrunk {
			return reply, cmp.Or(err, refusal)
		}
	}
}

func (a *Agent) stream(ctx context.Context, llm model.Model, only []string) (model.ModelReply, error) {
	if err := a.brief(ctx, llm.Info(), only); err != nil {
		return model.ModelReply{}, err
	}
	var partial strings.Builder
	text, reasoning := a.Masker.Stream(), a.Masker.Stream()
	show := func(textPiece, reasoningPiece string) {
		if reasoningPiece != "" {
			a.show(model.ReasoningDelta{Text: reasoningPiece})
		}
		if textPiece != "" {
			a.show(model.TextDelta{Text: textPiece})
		}
	}
	request := model.ModelRequest{Prefix: a.History.briefing.Prefix, Messages: a.History.messages, Artifacts: a.Session}
	reply, err := llm.Stream(ctx, request, func(event model.Event) {
		switch e := event.(type) {
		case model.TextDelta:
			partial.WriteString(e.Text)
			show(text.Write(e.Text), reasoning.Flush())
		case model.ReasoningDelta:
			show("", reasoning.Write(e.Text))
		default:
			partial.Reset()
			text, reasoning = a.Masker.Stream(), a.Masker.Stream()
			a.show(e)
		}
	})
	show(text.Flush(), reasoning.Flush())
	if err != nil {
		if partial.Len() == 0 {
			return reply, err
		}
		// What the user has read stays in the conversation.
		reply = model.ModelReply{Message: &model.Message{Role: model.RoleAssistant, Text: partial.String()}}
	}
	said := model.ModelSaid{Model: llm.Info().Ref, Message: reply.Message, Usage: reply.Usage, Refused: reply.Stop == model.StopRefusal}
	return reply, errors.Join(err, a.Stage.Emit(said))
}

// show emits an event that is not durable, and so cannot fail.
func (a *Agent) show(event model.Event) { _ = a.Stage.Emit(event) }

// warnOnce emits a warning unless this conversation has had it.
func (a *Agent) warnOnce(warning model.Warning) {
	if a.warned == nil {
		a.warned = map[string]bool{}
	}
	if !a.warned[warning.Message] {
		a.warned[warning.Message] = true
		a.show(warning)
	}
}
