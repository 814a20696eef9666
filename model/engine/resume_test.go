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

func TestOldResultsGiveWayNearTheLimit(t *testing.T) {
	w := newWorld(t, call("mcp__s__big", ""), say("done"))
	w.llm.ContextWindow = 10_000
	bulky(w, 40_000)
	w.start().turn("go")
	if len(w.history()) > 1000 || len(w.llm.Requests()) != 2 {
		t.Errorf("%d requests, the last of %d bytes", len(w.llm.Requests()), len(w.history()))
	}
	w.holds(w.history(), "of 40000; read_artifact")
	w.restart()
	w.turn("more")
	if len(w.history()) > 1000 || len(w.state.Transcript[1].Call.Output.Text) != 40_000 {
		t.Error("after a resume, the model's history must be short and the transcript whole")
	}
}

func TestCompactSummarisesOlderTurns(t *testing.T) {
	w := newWorld(t, say("first answer"), say("second answer"), say("the summary"))
	w.llm.ContextWindow = 10_000
	w.start().turn("one")
	w.turn("two")
	w.turn("/compact")
	w.equal("summarised", w.history(), "user: [user] one\n[assistant] first answer\n")
	w.turn("three")
	w.equal("history", w.history(), "user: <summary of the earlier conversation>\nthe summary\n</summary>\nuser: two\nassistant: second answer\nuser: three")
}

func TestRefusedRequestIsCompactedAndMadeAgain(t *testing.T) {
	full := func(context.Context, model.ModelRequest, func(model.Event)) (model.ModelReply, error) {
		return model.ModelReply{}, model.ErrContextFull
	}
	w := newWorld(t, call("mcp__s__big", ""), full, say("done"))
	w.llm.ContextWindow = 1_000_000
	bulky(w, 40_000)
	w.equal("answer", w.start().say("go").Text, "done")
	w.holds(w.history(), "read_artifact")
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
