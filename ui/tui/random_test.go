package tui_test

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/tuitest"
)

func anyEvents() [][]model.Event {
	long := strings.Repeat("a needle 很长的名字 **b**\n", 40)
	events := [][]model.Event{
		{model.Opened{ID: "other"}}, {model.TurnStarted{}}, {model.TurnEnded{Ending: model.EndFailed, Error: long}},
		{model.UserSaid{Text: long}}, {model.TextDelta{Text: long}}, {model.TextDelta{Text: "\n"}}, {model.ReasoningDelta{Text: " "}},
		{model.Retrying{}}, {model.ModelSaid{}}, {model.QueueChanged{Queue: []string{long, "b", "c", "d"}}}, {model.Warning{Message: long, Detail: long}},
		{model.Call{ID: "c", Server: long, Tool: long}, model.CallSent{ID: "c"}, model.Progress{ID: "c", Progress: -5, Total: 1e-300, Message: long}},
		{model.CallEnded{ID: "c", Status: model.CallFailed, Output: model.Output{Text: long}}},
		{model.PipelineStarted{Steps: []model.Step{{ID: long, Status: model.StepRunning, Text: long}}}},
		{model.ServerStatus{ServerID: model.ServerID{Name: long}, State: model.StateFailed, Cause: long}},
		{model.ModelChosen{ModelInfo: model.ModelInfo{Ref: long}, Problem: long}},
	}
	for _, kind := range model.QuestionKinds() {
		events = append(events, []model.Event{model.QuestionClosed{ID: string(kind)}}, []model.Event{model.Question{
			ID: string(kind), Kind: kind, Server: long, Message: long, URL: long, Schema: []byte(`{"properties":{"a":{"type":"string"}}}`),
			Trust: &model.Review{Target: long}, Permission: &model.Permission{Basis: long}, Sampling: &model.Sampling{System: long},
		}})
	}
	return events
}

func TestAnyStepsLeaveAScreenThatFits(t *testing.T) {
	keys := strings.Fields("tab tab shift+tab esc enter up down up down pgup pgdown space g G n N / a y r t + ? 1 2 ctrl+f ctrl+p ctrl+q ctrl+j ctrl+x ctrl+d")
	events := anyEvents()
	rapid.Check(t, func(r *rapid.T) {
		d, _, _ := start(t, tuitest.Options{})
		point := func() (x, y int) { return rapid.IntRange(0, 130).Draw(r, "x"), rapid.IntRange(0, 40).Draw(r, "y") }
		press := func(*rapid.T) { d.Press(rapid.SampledFrom(keys).Draw(r, "key")) }
		r.Repeat(map[string]func(*rapid.T){
			"press": press, "press again": press, "press more": press,
			"pause":  func(*rapid.T) { d.Pause(2 * time.Second) },
			"resize": func(*rapid.T) { x, y := point(); d.Resize(60+x, 20+y) },
			"click":  func(*rapid.T) { x, y := point(); d.Send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft}) },
			"wheel":  func(*rapid.T) { x, y := point(); d.Send(tea.MouseWheelMsg{X: x, Y: y, Button: tea.MouseWheelUp}) },
			"event": func(*rapid.T) {
				for _, event := range events[rapid.IntRange(0, len(events)-1).Draw(r, "event")] {
					d.Send(kit.Records{{Event: event}})
				}
			},
			"": func(*rapid.T) { d.CheckFit() },
		})
	})
}
