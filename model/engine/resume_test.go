package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

func (w *world) journal() string {
	return filepath.Join(w.store.Workspace.ProjectDir, w.engine.ConversationID(), "journal.jsonl")
}

func TestResumeAfterACutAtAnyByte(t *testing.T) {
	w := newWorld(t, call("mcp__s__look", "", "mcp__s__look", "", "mcp__s__write", ""), say("天气 one"), call("mcp__s__write", ""), say("two"))
	w.config.Mode = model.ModeBypass
	w.host.Connect("s", look, write)
	w.start().turn("first")
	w.turn("second")
	whole, err := os.ReadFile(w.journal())
	w.must(err)
	sent := len(w.host.Requests())

	random := rand.New(rand.NewPCG(1, 2))
	cuts, end := []int{0}, 0
	for line := range bytes.Lines(whole) {
		end += len(line)
		cuts = append(cuts, end, end-1, end-1-random.IntN(len(line)))
	}
	for _, cut := range cuts {
		w.must(w.engine.Close())
		w.must(os.WriteFile(w.journal(), whole[:cut], 0o600))
		w.restart()
		w.turn("go on") // the model refuses a history whose calls and results do not pair
		complete := string(whole[:bytes.LastIndexByte(whole[:cut], '\n')+1])
		count := func(kind string) int { return strings.Count(complete, `{"type":"`+kind+`"`) }
		if got := len(seen[model.UserSaid](w)) + len(seen[model.ModelSaid](w)); got != count("user")+count("assistant")+2 {
			t.Errorf("cut at %d: %d messages", cut, got)
		}
		if unknown := strings.Count(w.history(), "Outcome unknown"); unknown != count("tool_sent")-count("tool_result") {
			t.Errorf("cut at %d: %d unknown outcomes in\n%s", cut, unknown, w.history())
		}
		if len(w.host.Requests()) != sent || len(w.state.Active) > 0 || w.warnings() != "" {
			t.Fatalf("cut at %d: a call ran again or stays open, or %s", cut, w.warnings())
		}
		if after, _ := os.ReadFile(w.journal()); !bytes.HasSuffix(after, []byte("\n")) {
			t.Errorf("cut at %d: a torn line is left in the journal", cut)
		}
	}
}

func TestContinueKeepsTheConversationsModel(t *testing.T) {
	w := newWorld(t)
	w.host.SetSettings(func(s *model.Settings) { s.Model = "test/default" })
	w.start().turn("/model test/other")
	w.turn("one")
	w.must(w.engine.Close())
	w.config.Continue = true
	w.start().turn("two")
	w.equal("model", w.state.Model.Ref, "test/other")
	w.holds(w.history(), "user: one")
}

func bulky(w *world, bytes int) {
	w.host.Connect("s", modeltest.Tool{Name: "big", ReadOnly: true, Run: func(context.Context, json.RawMessage, model.Origin) (string, error) {
		return strings.Repeat("x", bytes), nil
	}})
}

func BenchmarkResume10000Items(b *testing.B) {
	w := newWorld(b)
	w.config.MaxTurns = 10_000
	bulky(w, 300)
	for i := range 5000 {
		w.llm.Play(modeltest.Reply(model.Message{
			Text: fmt.Sprint("Looking-at-step-", i), Calls: []model.ModelCall{{ID: "1", Name: "mcp__s__big", Arguments: `{"path":"a/b/c.txt"}`}},
		}))
	}
	w.start().turn("go")
	for b.Loop() {
		w.restart()
		if await[model.ModeChosen](w); len(w.state.Transcript) < 10_000 {
			b.Fatalf("%d items", len(w.state.Transcript))
		}
	}
}
