package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

func hang(ctx context.Context, _ json.RawMessage, _ model.Origin) (string, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

func TestTurnCallsAToolAndAnswers(t *testing.T) {
	w := newWorld(t, call("mcp__s__look", `{"n": 9007199254740993}`), say("all done"))
	w.host.Connect("s", look)
	ended := w.start().say("go")
	w.equal("answer", ended.Text, "all done")
	w.equal("history", w.history(), "user: go\nassistant: \ntool: look {\"n\":9007199254740993}")
	w.equal("tools", w.offered(), "read_artifact mcp__s__look")
	if requests := w.llm.Requests(); requests[0].Prefix != requests[1].Prefix || ended.Usage.Total() != 220 {
		t.Errorf("the prefix changed, or usage is %+v", ended.Usage)
	}
}

func TestOnlyReadOnlyCallsRunSideBySide(t *testing.T) {
	var together sync.WaitGroup
	var running atomic.Int32
	together.Add(3)
	w := newWorld(t, call("mcp__s__look", `1`, "mcp__s__look", `{"n":1}`, "mcp__s__look", `{"n":2}`, "mcp__s__look", `{"n":3}`, "mcp__s__write", ``))
	w.config.Mode = model.ModeBypass
	w.host.Connect("s", modeltest.Tool{Name: "look", ReadOnly: true, Run: func(_ context.Context, arguments json.RawMessage, _ model.Origin) (string, error) {
		running.Add(1)
		defer running.Add(-1)
		together.Done()
		together.Wait()
		return string(arguments), nil
	}}, modeltest.Tool{Name: "write", Run: func(_ context.Context, arguments json.RawMessage, _ model.Origin) (string, error) {
		return fmt.Sprint(string(arguments), " beside ", running.Load()), nil
	}})
	w.start().turn("go")
	w.holds(w.history(), "not a JSON object", "tool: {\"n\":1}\ntool: {\"n\":2}\ntool: {\"n\":3}\ntool: {} beside 0")
}

func TestBadCallsGetResultsThatTheModelCanActOn(t *testing.T) {
	w := newWorld(t, call("mcp__s__look", `{"a":`, "mcp__s__look", "null", "nothing", "{}", "mcp__s__look", `{"key":"`+safe.Mask+`"}`,
		"call_mcp_tool", `{"name":"call_mcp_tool"}`, "read_artifact", `{"id":"../../x","pattern":null}`))
	w.host.Connect("s", look)
	w.start().turn("go")
	w.holds(w.history(), "call the tool again", "tool: look {}", `no tool "nothing"`, "hidden credential", "cannot call itself", "has no artifact")
	if len(w.host.Requests()) != 1 {
		t.Errorf("sent %+v", w.host.Requests())
	}
}

func TestCancelLeavesAUsableHistory(t *testing.T) {
	w := newWorld(t, call("mcp__s__hang", "", "mcp__s__write", ""), modeltest.Stall("half a "), say("fine"))
	w.config.Mode = model.ModeBypass
	w.host.Connect("s", modeltest.Tool{Name: "hang", Run: hang}, write)
	w.start().send(model.Submit{Text: "one"})
	await[model.CallSent](w)
	w.send(model.Cancel{})
	if ended := await[model.TurnEnded](w); ended.Ending != model.EndCancelled || ended.Fault != model.FaultInterrupted {
		t.Errorf("ended with %+v", ended)
	}
	w.send(model.Submit{Text: "two"})
	await[model.TextDelta](w)
	w.send(model.Cancel{})
	await[model.TurnEnded](w)
	w.turn("three")
	w.equal("history", w.history(), "user: one\nassistant: \ntool: Cancelled by the user. It may have run in part.\n"+
		"tool: Cancelled by the user before it was sent.\nuser: two\nassistant: half a \nuser: three")
}

func TestMessagesWaitInTheQueue(t *testing.T) {
	w := newWorld(t, modeltest.Stall("…"), say("second")).start()
	w.send(model.Submit{Text: "a"})
	await[model.TextDelta](w)
	w.send(model.Submit{Text: "b"})
	w.send(model.Submit{Text: "c"})
	w.send(model.Unqueue{})
	w.send(model.Cancel{})
	await[model.TurnEnded](w)
	w.equal("answer", await[model.TurnEnded](w).Text, "second")
	w.equal("queues", fmt.Sprint(seen[model.QueueChanged](w)), "[{[b]} {[b c]} {[b]} {[]}]")
}

func TestTurnLimit(t *testing.T) {
	w := newWorld(t)
	w.llm.Otherwise, w.config.MaxTurns = call("mcp__s__look", ""), 3
	w.host.Connect("s", look)
	if ended := w.start().say("go"); ended.Ending != model.EndMaxTurns || len(w.llm.Requests()) != 3 {
		t.Errorf("ended with %+v after %d requests", ended, len(w.llm.Requests()))
	}
}

func TestNoModelIsAUsageFaultAndStoresNothing(t *testing.T) {
	w := newWorld(t)
	w.llm.Missing = true
	if ended := w.start().say("go"); ended.Fault != model.FaultUsage || w.state.Model.Problem == "" {
		t.Errorf("ended with %+v, model %+v", ended, w.state.Model)
	}
	if stored, _ := w.store.List(); len(stored) > 0 {
		t.Errorf("stored %+v", stored)
	}
	w.turn("/model test/other")
	w.turn("go")
	w.equal("model", seen[model.ModelSaid](w)[0].Model, "test/other")
}

func TestSecretsReachNoEventAndNoRequest(t *testing.T) {
	const secret = "planted secret \"value\""
	w := newWorld(t, call("mcp__s__leak", ""), say("it is "+secret))
	w.config.Masker.Add(secret)
	w.host.Connect("s", modeltest.Tool{Name: "leak", ReadOnly: true, Run: func(_ context.Context, _ json.RawMessage, origin model.Origin) (string, error) {
		origin.Caller.Report(model.Progress{Message: secret})
		return secret, nil
	}})
	w.host.Emit(model.Warning{Message: secret})
	w.start().turn("use " + secret)
	records, err := w.store.Read(w.engine.ConversationID())
	w.must(err)
	all, _ := json.Marshal([]any{w.seen, records, w.lastRequest().Messages})
	if strings.Contains(string(all), "planted") {
		t.Errorf("leaked in %s", all)
	}
	w.equal("reply", w.state.Transcript[2].Text, "it is "+safe.Mask)
}

func TestSlowReaderLosesNothingButOldProgress(t *testing.T) {
	const reports = 10_000
	w := newWorld(t, call("mcp__s__busy", ""), say(strings.Repeat("word ", 1000)))
	w.host.Connect("s", modeltest.Tool{Name: "busy", ReadOnly: true, Run: func(_ context.Context, _ json.RawMessage, origin model.Origin) (string, error) {
		for i := range reports {
			origin.Caller.Report(model.Progress{Progress: float64(i + 1)})
		}
		return "", nil
	}})
	slow := w.start().engine.Subscribe()
	w.turn("go")
	w.reader, w.seen, w.pending = slow, nil, nil
	await[model.TurnEnded](w)
	progress, deltas := seen[model.Progress](w), seen[model.TextDelta](w)
	if len(progress) > 100 || progress[len(progress)-1].Progress != reports || len(deltas) != 1 || len(deltas[0].Text) != 5000 {
		t.Errorf("%d reports, %d deltas", len(progress), len(deltas))
	}
}

func TestARefusedTurnLeavesTheHistory(t *testing.T) {
	refuse := func(ctx context.Context, request model.ModelRequest, emit func(model.Event)) (model.ModelReply, error) {
		reply, err := call("mcp__s__look", `{"half":`)(ctx, request, emit)
		reply.Stop = model.StopRefusal
		return reply, err
	}
	w := newWorld(t, say("fine"), call("mcp__s__look", ""), refuse)
	w.host.Connect("s", look)
	w.start().turn("one")
	w.equal("ending", string(w.say("two").Ending), string(model.EndRefusal))
	w.restart()
	w.turn("three")
	w.equal("history", w.history(), "user: one\nassistant: fine\nuser: three")
	w.equal("transcript", w.state.Transcript[2].Text, "two")
}
