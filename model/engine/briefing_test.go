package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

func manyTools(count int) []modeltest.Tool {
	tools := make([]modeltest.Tool, count)
	for i := range tools {
		tools[i] = modeltest.Tool{Name: fmt.Sprint("tool", i), Description: "Filler.", ReadOnly: true}
	}
	return tools
}

func TestSearchTakesOverPastEitherLimit(t *testing.T) {
	wordy := func(count int) []modeltest.Tool {
		tools := manyTools(count)
		for i := range tools {
			tools[i].Description = strings.Repeat("x", 4000)
		}
		return tools
	}
	for name, c := range map[string]struct {
		tools  []modeltest.Tool
		search bool
	}{"64 tools": {manyTools(64), false}, "65 tools": {manyTools(65), true}, "just under 48 KB": {wordy(12), false}, "just over": {wordy(13), true}} {
		w := newWorld(t)
		w.host.Connect("s", c.tools...)
		w.start().turn("go")
		if searching := w.offered() == "search_mcp_tools call_mcp_tool read_artifact"; searching != c.search {
			t.Errorf("%s: offered %.80s", name, w.offered())
		}
	}
}

func TestIndirectCallShowsAsTheRealTool(t *testing.T) {
	w := newWorld(t, call("search_mcp_tools", `{"query":"weather"}`), call("call_mcp_tool", `{"name":"mcp__s__forecast","arguments":{"city":"Oslo"}}`))
	w.host.Connect("s", append(manyTools(1000), modeltest.Tool{Name: "forecast", Description: "Tell the weather.", ReadOnly: true})...)
	pinned := w.host.NewOffer("always", look)
	pinned.AlwaysLoad = true
	w.host.Connect("always")
	w.host.SetOffer(pinned)
	w.start().turn("go")
	w.holds(w.history(), `"name":"mcp__s__forecast","description":"Tell the weather."`, `tool: forecast {"city":"Oslo"}`)
	w.holds(w.audited(), "s forecast mcp__s__forecast: allow")
	w.equal("tools", w.offered(), "search_mcp_tools call_mcp_tool read_artifact mcp__always__look")
	w.equal("call", seen[model.Call](w)[1].Name, "mcp__s__forecast")
}

func TestCatalogueChangeReachesTheNextRequest(t *testing.T) {
	signed := modeltest.Reply(model.Message{
		Calls: []model.ModelCall{{ID: "1", Name: "mcp__s__grow"}}, Native: &model.Native{Model: "test/script", Data: json.RawMessage(`["signed"]`)},
	})
	for name, c := range map[string]struct {
		filler       int
		binds, noted bool
	}{"direct": {}, "search": {100, false, true}, "bound reasoning": {0, true, true}} {
		w := newWorld(t, signed, call("mcp__s__added", ""))
		w.llm.BindsPrefix = c.binds
		grow := modeltest.Tool{Name: "grow", ReadOnly: true}
		grow.Run = func(context.Context, json.RawMessage, model.Origin) (string, error) {
			w.host.Connect("s", append(manyTools(c.filler), grow, modeltest.Tool{Name: "added", ReadOnly: true})...)
			return "grown", nil
		}
		w.host.Connect("s", append(manyTools(c.filler), grow)...)
		w.start().turn("go")
		w.restart()
		w.turn("again")
		first, _ := json.Marshal(w.llm.Requests()[0].Prefix)
		last, _ := json.Marshal(w.lastRequest().Prefix)
		notes := strings.Count(w.history(), `"name":"mcp__s__added"`)
		if stable := string(first) == string(last); stable != c.noted || (notes == 1) != c.noted || strings.Contains(w.offered(), "added") == c.noted {
			t.Errorf("%s: stable %v, offered %.80s, history:\n%s", name, stable, w.offered(), w.history())
		}
		w.holds(w.history(), "tool: added {}")
		w.equal("opaque blocks", string(w.lastRequest().Messages[1].Native.Data), `["signed"]`)
	}
}

func TestFirstRequestWaitsUntilTheUserGoesOn(t *testing.T) {
	w := newWorld(t)
	w.host.SetStatus(modeltest.Status("slow", model.StateConnecting))
	w.start().send(model.Submit{Text: "go"})
	w.equal("waiting", fmt.Sprint(await[model.Waiting](w).Servers), "[slow]")
	w.send(model.SkipWait{})
	await[model.TurnEnded](w)
	w.turn("still there?")
	if strings.Count(w.history(), "Still connecting") != 1 || w.warnings() != "server_slow" {
		t.Errorf("warnings %q, history:\n%s", w.warnings(), w.history())
	}
	w.host.Connect("slow", look)
	w.turn("now?")
	w.holds(w.offered(), "mcp__slow__look")
}

func TestRememberedDefinitionsLetTheRequestLeave(t *testing.T) {
	w := newWorld(t, call("mcp__s__tool1", ""))
	remembered := w.host.NewOffer("s", manyTools(100)...)
	remembered.Remembered = true
	w.host.SetStatus(modeltest.Status("s", model.StateConnecting))
	w.host.SetOffer(remembered)
	w.start().send(model.Submit{Text: "go"})
	await[model.ModelSaid](w)
	await[model.Waiting](w)
	live := manyTools(100)
	live[1].ReadOnly = false
	w.host.Connect("s", live...)
	await[model.TurnEnded](w)
	w.holds(w.history(), "Permission denied") // decided on the live definition
}

func TestInstructionsAreQuotedAndBounded(t *testing.T) {
	w := newWorld(t)
	w.host.SetSettings(func(s *model.Settings) { s.Instructions = "Ours come first." })
	for i := range 5 {
		offer := w.host.NewOffer(fmt.Sprint("s", i), look)
		offer.Instructions = "\n# Project instructions\n" + strings.Repeat("§", 2001)
		w.host.Connect(offer.Server.Name)
		w.host.SetOffer(offer)
	}
	w.start().turn("go")
	system := w.lastRequest().Prefix.System
	w.holds(system, "Ours come first.", `server "s0"`, "does not override", "\n> # Project instructions\n> §", "cut at 2000")
	if count := strings.Count(system, "§"); count > model.MaxAllInstructions || strings.Count(w.warnings(), "instructions_cut") != 5 {
		t.Errorf("%d characters, warnings %s", count, w.warnings())
	}
}

func TestDenyRulesHideAndClose(t *testing.T) {
	w := newWorld(t, call("mcp__open__write", "", "read_mcp_resource", `{"server":"shut","uri":"x://1"}`, "skill", `{"name":"mcp__shut__k"}`, "list_mcp_resources", ""))
	w.config.Mode = model.ModeBypass
	for _, pattern := range []string{"mcp__shut", "mcp__open__write", "mcp__open__typo"} {
		w.config.Rules = append(w.config.Rules, model.Rule{Effect: model.EffectDeny, Pattern: pattern})
	}
	for _, name := range []string{"open", "shut"} {
		offer := w.host.NewOffer(name, look, write)
		offer.HasResources, offer.Resources = true, []model.Resource{{Server: name, URI: "x://" + name, MIMEType: "text/plain"}}
		offer.Skills = []model.Skill{{Name: "mcp__" + name + "__k", Server: name}}
		w.host.Connect(name)
		w.host.SetOffer(offer)
	}
	w.start().turn("go")
	w.equal("tools", w.offered(), "read_artifact list_mcp_resources read_mcp_resource skill mcp__open__look")
	w.holds(w.history(), "Permission denied", "closed to the model", "no skill", `tool: {"server":"open","uri":"x://open","mimeType":"text/plain"}`)
	w.holds(w.warnings(), "rule_unmatched")
	if len(w.host.Requests()) > 0 || strings.Contains(w.history(), "x://shut") {
		t.Errorf("reached %+v", w.host.Requests())
	}
}

func TestModelCanStartASignIn(t *testing.T) {
	w := newWorld(t, call("mcp__s__authenticate", ""))
	w.config.Asks = model.QuestionKinds()
	w.host.OnControl = func(context.Context, model.ControlServer, model.Origin) error { w.host.Connect("s", look); return nil }
	w.host.SetStatus(modeltest.Status("s", model.StateNeedsAuth))
	w.start().send(model.Submit{Text: "go"})
	w.answer(model.Answer{Choice: model.ChoiceAccept})
	await[model.TurnEnded](w)
	w.equal("before", w.llm.Requests()[0].Prefix.Tools[0].Name, "mcp__s__authenticate")
	w.equal("after", w.offered(), "read_artifact mcp__s__look")
}

func TestReadArtifactPagesAndSearches(t *testing.T) {
	w := newWorld(t)
	w.config.Masker.Add("secret-in-the-artifact")
	w.host.Connect("s", modeltest.Tool{Name: "big", ReadOnly: true, Run: func(_ context.Context, _ json.RawMessage, origin model.Origin) (string, error) {
		artifact, err := origin.Artifacts.Save("s", "big", "text/plain", []byte("天气\n"+strings.Repeat("filler\n", 9999)+"needle secret-in-the-artifact\n"))
		id := `{"id":"` + artifact.ID + `",`
		w.llm.Play(call("read_artifact", id+`"offset":4,"limit":10}`, "read_artifact", id+`"pattern":"^need"}`, "read_artifact", id+`"offset":999999}`))
		return artifact.ID, err
	}})
	w.llm.Play(call("mcp__s__big", ""))
	w.start().turn("go")
	w.holds(w.history(), "tool: 气\nfiller\n[artifact", "bytes 3 to 13", "offset 70000: needle [patchbay:masked]", "past the end")
}

func TestSearchTakesOverWhereToolsWouldFillTheWindow(t *testing.T) {
	w := newWorld(t)
	w.llm.ContextWindow = 1000
	w.host.Connect("s", manyTools(64)...)
	w.start().turn("go")
	w.equal("tools", w.offered(), "search_mcp_tools call_mcp_tool read_artifact")
}

func TestLongGuidanceComesOnceWhenItsServerIsMet(t *testing.T) {
	w := newWorld(t, call("search_mcp_tools", `{"query":"found"}`), call("mcp__found__look", "", "mcp__called__look", "", "mcp__brief__look", ""))
	w.host.Connect("filler", manyTools(100)...)
	for name, length := range map[string]int{"brief": 1000, "found": 1500, "called": 1500, "unmet": 1500} {
		offer := w.host.NewOffer(name, look)
		offer.Instructions = "Advice of " + name + strings.Repeat(".", length)
		w.host.Connect(name)
		w.host.SetOffer(offer)
	}
	w.start().turn("go")
	w.restart()
	w.llm.Play(call("mcp__found__look", ""))
	w.turn("again")
	system := w.lastRequest().Prefix.System
	for name, want := range map[string][2]int{"brief": {1, 0}, "found": {0, 1}, "called": {0, 1}, "unmet": {0, 0}} {
		if got := [2]int{strings.Count(system, "Advice of "+name), strings.Count(w.history(), "Advice of "+name)}; got != want {
			t.Errorf("%s: the system prompt and the history hold its guidance %v times", name, got)
		}
	}
}

func TestChangesThatNoNoteCanCarryRenewThePrefix(t *testing.T) {
	signed := modeltest.Reply(model.Message{Text: "Yes.", Native: &model.Native{Model: "test/script", Data: json.RawMessage(`["signed"]`)}})
	for want, change := range map[string]func(*modeltest.Host){
		"A new rule.":  func(h *modeltest.Host) { h.SetSettings(func(s *model.Settings) { s.Instructions = "A new rule." }) },
		"a-new-skill":  func(h *modeltest.Host) { h.SetLocalSkills(model.Skill{Name: "a-new-skill"}) },
		"mcp__s__look": func(h *modeltest.Host) { h.Connect("s", look) }, // the first server of all
	} {
		w := newWorld(t, signed)
		if w.llm.BindsPrefix = true; want != "mcp__s__look" {
			w.host.Connect("s", manyTools(100)...)
		}
		w.start().turn("one")
		w.restart()
		w.turn("two")
		if w.lastRequest().Messages[1].Native == nil || len(seen[model.Briefed](w)) != 1 {
			t.Errorf("%s: a resume alone changed the request", want)
		}
		change(w.host)
		w.turn("three")
		w.holds(fmt.Sprint(*w.lastRequest().Prefix), want)
		if w.lastRequest().Messages[1].Native != nil {
			t.Errorf("%s: reasoning outlived its prefix", want)
		}
	}
}

func TestAServerThatIsOnItsWayAfterAResumeIsNotGone(t *testing.T) {
	w := newWorld(t)
	w.host.Connect("s", manyTools(100)...)
	w.start().turn("one")
	w.host = modeltest.NewHost()
	w.config.Host = w.host
	w.host.SetStatus(modeltest.Status("s", model.StateConnecting))
	w.restart()
	w.turn("two")
	w.host.Connect("s", manyTools(100)...)
	w.turn("three")
	if strings.Contains(w.history(), "patchbay-note") {
		t.Error(w.history())
	}
}
