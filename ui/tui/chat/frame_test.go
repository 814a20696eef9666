package chat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/tuitest"
)

// long opens a workbench of 160x40 on 10,000 transcript items and 10,000 tools.
func long(b *testing.B) *tuitest.Driver {
	tools := make([]modeltest.Tool, 10_000)
	for i := range tools {
		tools[i].Name = fmt.Sprint("tool_", i)
	}
	d, _, _ := start(b, tools)
	d.Resize(160, 40)
	var records kit.Records
	for i := range 10_000 / 4 {
		id := fmt.Sprint(i)
		for _, event := range []model.Event{
			model.UserSaid{Text: "review template " + id},
			model.Call{ID: id, Server: "catalog", Tool: "review", Arguments: []byte(`{"name":"prod-vpc"}`)},
			model.CallEnded{ID: id, Status: model.CallDone, Output: model.Output{Text: numbered(30)}},
			model.ModelSaid{Message: &model.Message{Reasoning: "Let me see.", Text: report}},
		} {
			records = append(records, model.Record{Event: event})
		}
	}
	d.Send(append(records, model.Record{Event: model.TurnStarted{}}))
	return d
}

// Each operation is one message and the frame that follows it.
func BenchmarkFrame(b *testing.B) {
	words := strings.SplitAfter(report+"\n", " ")
	block := strings.SplitAfter("```go\n"+strings.Repeat("\tif err := run(ctx, \"step\"); err != nil { return err }\n", 200)+"```\n\n", " ")
	delta := func(d *tuitest.Driver, text string) { d.Send(kit.Records{{Event: model.TextDelta{Text: text}}}) }
	for _, c := range []struct {
		name string
		step func(d *tuitest.Driver, i int)
	}{
		{"streaming", func(d *tuitest.Driver, i int) { delta(d, words[i%len(words)]) }},
		{"streaming code", func(d *tuitest.Driver, i int) {
			delta(d, block[i%len(block)])
		}},
		{"scrolling", func(d *tuitest.Driver, _ int) { d.Press("pgup") }},
		{"scrolling while streaming", func(d *tuitest.Driver, i int) {
			if i%2 == 0 {
				d.Press("pgup")
			} else {
				delta(d, words[i/2%len(words)])
			}
		}},
		{"resizing", func(d *tuitest.Driver, i int) { d.Resize(160-i%2, 40) }},
		{"typing", func(d *tuitest.Driver, i int) { d.Press([]string{"x", "backspace"}[i%2]) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			d := long(b)
			for i := 0; b.Loop(); i++ {
				c.step(d, i)
			}
		})
	}
}
