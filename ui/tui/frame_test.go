package tui_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-mcp/patchbay/mcp/monitor"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
	"github.com/patchbay-mcp/patchbay/ui/tui/catalog"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/traffic"
	"github.com/patchbay-mcp/patchbay/ui/tui/tuitest"
)

const (
	manyItems = 10_000
	reply     = "## Review of `prod-vpc`\n\nTwo rules need **attention**, 其余的规则没有问题。\n\n" +
		"| Rule | Port | Verdict |\n|---|--:|---|\n| ssh | 22 | open to all |\n| 数据库 | 5432 | fine |\n\n```yaml\ncidr: 10.0.0.0/16\n```\n\n"
)

// crowded is a workbench of 160x40 with 10,000 transcript items, 10,000 tools and a full traffic buffer.
type crowded struct {
	*tuitest.Driver
	ring *monitor.Monitor
	wire kit.View
}

func crowd(t testing.TB) *crowded {
	tools := make([]modeltest.Tool, manyItems)
	for i := range tools {
		tools[i] = modeltest.Tool{Name: fmt.Sprint("tool_", i), Description: "Check a template.", Schema: `{"type":"object","properties":{"name":{"type":"string"}}}`}
	}
	host, c := modeltest.NewHost(), &crowded{ring: monitor.New(nil, nil)}
	host.Connect("catalog", tools...)
	for range monitor.MaxFrames {
		c.addFrame()
	}
	c.Driver = tuitest.Start(t, tuitest.Options{Host: host, Views: map[kit.Tab]func(*kit.Env) kit.View{
		kit.Catalog: func(env *kit.Env) kit.View { return catalog.New(env, catalog.Config{Host: editable{host}}) },
		kit.Traffic: func(env *kit.Env) kit.View { c.wire = traffic.New(env, c.ring); return c.wire },
	}})
	c.Resize(160, 40)
	var records kit.Records
	for i := range manyItems / 4 {
		id := fmt.Sprint(i)
		for _, event := range []model.Event{
			model.UserSaid{Text: "review template " + id},
			model.Call{ID: id, Server: "catalog", Tool: "review", Arguments: []byte(`{"name":"prod-vpc"}`)},
			model.CallEnded{ID: id, Status: model.CallDone, Output: model.Output{Text: strings.Repeat("a row of the result\n", 30)}},
			model.ModelSaid{Message: &model.Message{Reasoning: "Let me see.", Text: reply}},
		} {
			records = append(records, model.Record{Event: event})
		}
	}
	c.Send(records)
	c.Press("f2")
	c.See("Catalog 10000")
	c.Press("f3")
	c.See(fmt.Sprint("Traffic ", monitor.MaxFrames))
	c.Press("f1")
	return c
}

type editable struct{ *modeltest.Host }

func (editable) Entry(string) (model.Declaration, error) { return model.Declaration{}, nil }

func (c *crowded) addFrame() {
	body := `{"id":1,"method":"tools/call","params":{"name":"review","arguments":{"name":"prod-vpc"}}}`
	c.ring.AddFrame(model.Frame{Server: "catalog", Direction: model.Sent, Kind: model.FrameRequest, Method: "tools/call", Body: []byte(body), Size: len(body)})
}

// Each operation is one message and the frame that follows it, in the middle of a turn.
func BenchmarkFrame(b *testing.B) {
	type step func(c *crowded, i int)
	streaming := func(text string) step {
		words := strings.SplitAfter(text, " ")
		return func(c *crowded, i int) { c.Send(kit.Records{{Event: model.TextDelta{Text: words[i%len(words)]}}}) }
	}
	pressing := func(keys ...string) step { return func(c *crowded, i int) { c.Press(keys[i%len(keys)]) } }
	inTurn := func(steps ...step) step { return func(c *crowded, i int) { steps[i%len(steps)](c, i/len(steps)) } }
	arriving := func(c *crowded, _ int) {
		c.addFrame()
		c.wire.Update(kit.Activity{})
		c.Root.View()
	}
	prose := streaming(reply)
	for _, scene := range []struct {
		name, view string
		step       step
	}{
		{"streaming", "f1", prose},
		{"streaming code", "f1", streaming("```go\n" + strings.Repeat("\tif err := run(ctx, \"step\"); err != nil { return err }\n", 200) + "```\n\n")},
		{"scrolling", "f1", pressing("pgup")},
		{"scrolling while streaming", "f1", inTurn(pressing("pgup"), prose)},
		{"scrolling Catalog while streaming", "f2", inTurn(pressing("down"), prose)},
		{"scrolling Traffic while streaming", "f3", inTurn(pressing("up"), prose, arriving)},
		{"resizing", "f1", func(c *crowded, i int) { c.Resize(160-i%2, 40) }},
		{"typing", "f1", pressing("x", "backspace")},
	} {
		b.Run(scene.name, func(b *testing.B) {
			c := crowd(b)
			c.Send(kit.Records{{Event: model.TurnStarted{}}})
			c.Press(scene.view)
			for i := 0; b.Loop(); i++ {
				scene.step(c, i)
			}
		})
	}
}

func TestACrowdedWorkbenchHasNoTimerInAnyView(t *testing.T) {
	c := crowd(t)
	for _, view := range []string{"f1", "f2", "f3"} {
		c.Press(view)
		if c.Pause(time.Minute); c.Timers() != 0 {
			t.Errorf("%d timers run after %s", c.Timers(), view)
		}
	}
}
