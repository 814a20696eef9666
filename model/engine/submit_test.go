package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

func withExtras(w *world) *world {
	offer := w.host.NewOffer("s", write)
	offer.Prompts = []model.Prompt{{Name: "mcp__s__p", Server: "s", Prompt: "p", InputSchema: json.RawMessage(
		`{"type":"object","properties":{"path":{"type":"string"},"n":{"type":"string"}},"required":["path"]}`)}}
	offer.Resources = []model.Resource{{Server: "s", URI: "doc://a"}}
	offer.Skills = []model.Skill{{Name: "mcp__s__k", Alias: "s:k", Server: "s"}}
	w.host.Connect("s")
	w.host.SetOffer(offer)
	w.host.SetLocalSkills(model.Skill{Name: "mine", AllowedTools: []string{"mcp__s__write"}})
	return w.start()
}

func TestPromptsAreSlashCommands(t *testing.T) {
	w := withExtras(newWorld(t))
	w.turn(`/mcp__s__p path="C:\new dir\t.yml"`)
	w.turn(`/mcp__s__p {"path": "x", "n": 3}`)
	w.holds(w.history(), `user: p {"path":"C:\\new dir\\t.yml"}`, `user: p {"path":"x","n":"3"}`)
	for line, want := range map[string]string{
		"/mcp__s__p n=1": "path is required", "/mcp__s__q": "no prompt", `/mcp__s__p path="x`: "not closed", "/nothing": "no command", " ": "empty",
	} {
		if ended := w.say(line); ended.Fault != model.FaultUsage {
			t.Errorf("%s ended with %+v", line, ended)
		} else {
			w.holds(ended.Error, want)
		}
	}
	if len(w.host.Requests()) != 2 {
		t.Errorf("sent %+v", w.host.Requests())
	}
}

func TestMentionsAttachOnlyWhatTheyName(t *testing.T) {
	w := withExtras(newWorld(t))
	w.turn("/etc/hosts costs $5, @someone says; see @s:doc://a, with $s:k.")
	w.equal("attached", fmt.Sprint(seen[model.UserSaid](w)[0].Attached), "[@s:doc://a $s:k]")
	w.holds(w.history(), "<attachment name=\"@s:doc://a\">\ndoc://a", "user: /etc/hosts costs $5")
}

func TestOwnSkillAllowsToolsForOneTurn(t *testing.T) {
	w := withExtras(newWorld(t, call("mcp__s__write", ""), say("ok"), call("mcp__s__write", "")))
	w.turn("$mine go")
	w.turn("again")
	w.equal("audit", w.audited(), "s write mcp__s__write: allow (allow rule mcp__s__write (skill))\ns write mcp__s__write: deny (nobody to ask)\n")
}

func TestRemoteCallerCannotWidenAnything(t *testing.T) {
	w := newWorld(t, say("ok"), call("mcp__s__write", ""))
	w.config.Remote = true
	withExtras(w).turn("/mode bypass_permissions")
	w.turn("$mine go")
	w.holds(w.history(), "user: /mode bypass_permissions", "Permission denied")
}

func TestCompletion(t *testing.T) {
	w := withExtras(newWorld(t))
	w.host.OnComplete = func(request model.Request, argument, _ string) []string {
		return []string{argument + " after " + string(request.Arguments)}
	}
	for typed, want := range map[string]string{
		"/cle": "0 /clear ", "/mcp": "0 /mcp__s__p ", "see @doc": "4 @s:doc://a ", "$s:": "0 $s:k ", "/mode dont": "6 dont_ask ",
		"/mcp__s__p path=x ": "18 n=", "/mcp__s__p n=1 path=": `15 path='path after {"n":"1"}' `,
	} {
		if from, found := w.engine.Complete(t.Context(), typed); len(found) == 0 {
			t.Errorf("nothing completes %q", typed)
		} else {
			w.equal(typed, fmt.Sprint(from, " ", found[0].Text), want)
		}
	}
}

func TestAServersBareNameIsText(t *testing.T) {
	w := newWorld(t)
	w.host.SetStatus(modeltest.Status("my-db", model.StateFailed))
	w.start().turn("ask @my-db, then @my-db:, about $my_db and $my-db.")
}

func TestRemoteCallerGainsNothingFromASkillThatTheModelLoads(t *testing.T) {
	w := newWorld(t, call("skill", `{"name":"mine"}`), call("mcp__s__write", ""))
	w.config.Remote = true
	withExtras(w).turn("use the skill called mine")
	w.holds(w.history(), "Permission denied")
}

func TestALongAttachmentBecomesAnArtifact(t *testing.T) {
	limit := model.DefaultLimits().InlineChars
	for length, stored := range map[int]bool{limit: false, limit + 1: true} {
		w := newWorld(t)
		w.start().send(model.Submit{Text: "read it", Attachments: []model.Attachment{{Name: "log", Text: strings.Repeat("天", length)}}})
		await[model.TurnEnded](w)
		if whole := strings.Count(w.history(), "天") == length; whole == stored || (w.offered() == "read_artifact") != stored {
			t.Errorf("%d characters: %d bytes sent, and %q offered", length, len(w.history()), w.offered())
		}
	}
}
