package acp

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// show sends the updates that one record gives rise to.
func (s *session) show(record model.Record) {
	switch e := record.Event.(type) {
	case model.UserSaid:
		if record.Replayed {
			s.showUser(e)
		}
	case model.TextDelta:
		s.say(e.Text, nil)
	case model.ReasoningDelta:
		s.think(e.Text)
	case model.ModelSaid:
		s.endReply(e, record.Replayed)
	case model.Call, model.CallSent, model.Progress, model.CallEnded:
		s.showCall(e)
	case model.Question:
		s.ask(e)
	case model.QuestionClosed:
		s.withdraw(e)
	case model.PipelineStarted:
		s.steps = slices.Clone(e.Steps)
		s.showPlan()
	case model.Step:
		if e.Index >= 0 && e.Index < len(s.steps) {
			s.steps[e.Index] = e
			s.showPlan()
		}
	case model.ModeChosen:
		if e.Mode != s.mode {
			s.mode = e.Mode
			s.send(sdk.SessionUpdate{CurrentModeUpdate: &sdk.SessionCurrentModeUpdate{CurrentModeId: sdk.SessionModeId(e.Mode)}})
		}
	case model.TurnEnded:
		s.message = nil
		s.ended <- e
	default:
		if !record.Replayed {
			s.showNews(e)
		}
	}
}

// send drops a write error: a client that has gone also closes its end of our input.
func (s *session) send(update sdk.SessionUpdate) {
	_ = s.conn.SessionUpdate(context.Background(), sdk.SessionNotification{SessionId: s.id, Update: update})
}

func newMessageID() *sdk.MessageId { return new(sdk.MessageId(rand.Text())) }

func (s *session) messageID() *sdk.MessageId {
	if s.message == nil {
		s.message = newMessageID()
	}
	return s.message
}

func (s *session) say(text string, meta sdk.Meta) {
	if text != "" {
		s.send(sdk.SessionUpdate{AgentMessageChunk: &sdk.SessionUpdateAgentMessageChunk{
			MessageId: s.messageID(), Content: sdk.TextBlock(safe.Text(text)), Meta: meta,
		}})
	}
}

func (s *session) think(text string) {
	if text != "" {
		s.send(sdk.SessionUpdate{AgentThoughtChunk: &sdk.SessionUpdateAgentThoughtChunk{
			MessageId: s.messageID(), Content: sdk.TextBlock(safe.Text(text)),
		}})
	}
}

func (s *session) showUser(said model.UserSaid) {
	text := said.Text
	if len(said.Attached) > 0 {
		text = strings.TrimSpace(text + "\n\nAttached: " + strings.Join(said.Attached, ", "))
	}
	s.send(sdk.SessionUpdate{UserMessageChunk: &sdk.SessionUpdateUserMessageChunk{
		MessageId: newMessageID(), Content: sdk.TextBlock(safe.Text(text)),
	}})
}

func (s *session) endReply(said model.ModelSaid, replayed bool) {
	if replayed && said.Message != nil {
		s.think(said.Message.Reasoning)
		s.say(said.Message.Text, nil)
	}
	if used := said.Usage.Total(); !replayed && used > 0 && s.model.ContextWindow > 0 {
		s.send(sdk.SessionUpdate{UsageUpdate: &sdk.SessionUsageUpdate{Used: int64(used), Size: int64(s.model.ContextWindow)}})
	}
	s.message = nil
}

// showPlan shows a pipeline's steps. A plan has no failed state, so the text says it.
func (s *session) showPlan() {
	entries := make([]sdk.PlanEntry, len(s.steps))
	for i, step := range s.steps {
		entry := sdk.PlanEntry{Content: prose(step.Title), Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusPending}
		switch step.Status {
		case model.StepRunning:
			entry.Status = sdk.PlanEntryStatusInProgress
		case model.StepDone:
			entry.Status = sdk.PlanEntryStatusCompleted
		case model.StepFailed, model.StepStopped:
			entry.Content += " (" + string(step.Status) + ")"
		}
		entries[i] = entry
	}
	s.send(sdk.UpdatePlan(entries...))
}
