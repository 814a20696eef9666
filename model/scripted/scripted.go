// Package scripted is the demo's stand-in for a language model. It plays fixed
// scenes, and makes real calls through the engine.
package scripted

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/patchbay-mcp/patchbay/assets"
	"github.com/patchbay-mcp/patchbay/model"
)

// Ref names the scripted model.
const Ref = "demo/scripted"

// Model is a [model.Model], and the [model.Models] that has only it.
type Model struct {
	// Pace is the pause after each word.
	Pace   time.Duration
	script script
}

type script struct {
	Subjects []string
	Failed   string
	Scenes   []scene
}

type scene struct {
	Words []string
	Steps []step
}

type step struct{ Think, Say, Call, With string }

// New loads the script.
func New(pace time.Duration) (*Model, error) {
	text, err := assets.Demo.ReadFile("demo/script.yaml")
	if err != nil {
		return nil, err
	}
	m := &Model{Pace: pace}
	return m, yaml.Unmarshal(text, &m.script)
}

// Open implements [model.Models].
func (m *Model) Open(ref string) (model.Model, error) {
	if ref != Ref {
		return nil, model.FaultUsage.Errorf("the demo has only %s; run patchbay without demo for a real model", Ref)
	}
	return m, nil
}

// List implements [model.Models].
func (*Model) List(context.Context) ([]string, error) { return []string{Ref}, nil }

// Info implements [model.Model].
func (*Model) Info() model.ModelInfo { return model.ModelInfo{Ref: Ref, Scripted: true} }

// Stream implements [model.Model]. Its usage is an estimate from the length of the texts.
func (m *Model) Stream(ctx context.Context, request model.ModelRequest, emit func(model.Event)) (model.ModelReply, error) {
	next := m.script.next(request.Messages)
	if request.Aside {
		next = step{Say: "The scripted model has no answer of its own to give here."}
	}
	message := &model.Message{Role: model.RoleAssistant, Text: next.Say, Reasoning: next.Think}
	if next.Call != "" {
		message.Calls = []model.ModelCall{{ID: fmt.Sprint("call_", len(request.Messages)), Name: next.Call, Arguments: next.With}}
	}
	m.speak(ctx, next.Think, func(word string) { emit(model.ReasoningDelta{Text: word}) })
	m.speak(ctx, next.Say, func(word string) { emit(model.TextDelta{Text: word}) })
	read := len(request.Prefix.System)
	for _, earlier := range request.Messages {
		read += len(earlier.Text)
	}
	usage := model.Usage{Input: model.EstimateTokens(read), Output: model.EstimateTokens(len(next.Say + next.With))}
	return model.ModelReply{Message: message, Usage: usage, Stop: model.StopDone}, ctx.Err()
}

func (m *Model) speak(ctx context.Context, text string, say func(word string)) {
	for word := range strings.SplitAfterSeq(text, " ") {
		if word == "" || ctx.Err() != nil {
			return
		}
		say(word)
		time.Sleep(m.Pace)
	}
}

// next finds its place from the history alone, so it keeps no state.
func (s script) next(history []*model.Message) step {
	subject, request, replies, result := s.Subjects[0], "", 0, &model.Message{}
	for _, message := range history {
		switch {
		case message.Role == model.RoleAssistant:
			replies++
		case message.Role == model.RoleTool:
			result = message
		case !strings.HasPrefix(message.Text, "<"): // not a note or an attachment
			request, replies, result = strings.ToLower(message.Text), 0, &model.Message{}
			if i := slices.IndexFunc(s.Subjects, func(name string) bool { return strings.Contains(request, name) }); i >= 0 {
				subject = s.Subjects[i]
			}
		}
	}
	i := slices.IndexFunc(s.Scenes, func(c scene) bool {
		return c.Words == nil || slices.ContainsFunc(c.Words, func(word string) bool { return strings.Contains(request, word) })
	})
	steps := s.Scenes[i].Steps
	next := steps[min(replies, len(steps)-1)]
	if result.IsError {
		next = step{Say: s.Failed}
	}
	fill := strings.NewReplacer("{template}", subject, "{result}", result.Text)
	next.Say, next.With = fill.Replace(next.Say), fill.Replace(next.With)
	return next
}
