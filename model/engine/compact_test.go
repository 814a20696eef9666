package engine_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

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

// refusePast stands for an endpoint that takes so many bytes of history, and reports no usage.
func refusePast(limit int) modeltest.Step {
	return func(_ context.Context, request model.ModelRequest, _ func(model.Event)) (model.ModelReply, error) {
		size := 0
		for _, message := range request.Messages {
			size += len(message.Text)
		}
		if size > limit {
			return model.ModelReply{}, model.ErrContextFull
		}
		return model.ModelReply{Message: &model.Message{Role: model.RoleAssistant, Text: "Short."}, Stop: model.StopDone}, nil
	}
}

func TestAMessageThatCannotFitDoesNotStickTheConversation(t *testing.T) {
	for _, window := range []int{0, 10_000} {
		w := newWorld(t)
		w.llm.ContextWindow, w.llm.Otherwise = window, refusePast(40_000)
		w.holds(w.start().say(strings.Repeat("word ", 200_000)).Error, "no longer fits")
		w.turn("then read it in parts")
		w.holds(w.history(), "of 1000000; read_artifact")
		if len(w.llm.Requests()) > 3 || w.offered() != "read_artifact" {
			t.Errorf("window %d: %d requests, the last with the tools %q", window, len(w.llm.Requests()), w.offered())
		}
	}
}

func TestAMoveToAMuchSmallerModelIsSummarisedInParts(t *testing.T) {
	w := newWorld(t)
	w.llm.Otherwise = refusePast(1 << 30)
	w.start()
	for range 20 {
		w.turn(strings.Repeat("word ", 2000))
	}
	w.llm.Otherwise = refusePast(20_000)
	w.turn("now with a small one")
	w.holds(w.history(), "<summary", "now with a small one")
}

func TestACrowdedPrefixCausesNoSummaryAtEachStep(t *testing.T) {
	w := newWorld(t)
	w.llm.ContextWindow = 10_000
	w.host.Connect("s", look)
	const steps = 20
	w.config.MaxTurns = steps
	w.llm.Otherwise = func(ctx context.Context, request model.ModelRequest, emit func(model.Event)) (model.ModelReply, error) {
		reply, err := modeltest.Reply(model.Message{
			Text: strings.Repeat("x", 800), Calls: []model.ModelCall{{ID: "1", Name: "mcp__s__look"}},
		})(ctx, request, emit)
		reply.Usage.Input = 9000
		return reply, err
	}
	w.start().say("go")
	if summaries := len(w.llm.Requests()) - steps; summaries > steps/4 {
		t.Errorf("%d summaries in %d steps", summaries, steps)
	}
}

func TestAPageSurvivesCompactionInASmallWindow(t *testing.T) {
	w := newWorld(t, call("mcp__s__big", ""))
	w.llm.ContextWindow = 4000
	w.llm.Play(func(ctx context.Context, request model.ModelRequest, emit func(model.Event)) (model.ModelReply, error) {
		_, footer, _ := strings.Cut(request.Messages[2].Text, "[artifact ")
		id, _, _ := strings.Cut(footer, ":")
		return call("read_artifact", fmt.Sprintf(`{"id":%q}`, id))(ctx, request, emit)
	})
	bulky(w, 40_000)
	w.start().turn("go")
	w.holds(w.history(), "bytes 0 to 2400 of 40000")
}
