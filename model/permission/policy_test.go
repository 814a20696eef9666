package permission

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
)

const (
	allow = model.EffectAllow
	ask   = model.EffectAsk
	deny  = model.EffectDeny
)

func rules(effect model.Effect, patterns ...string) (all []model.Rule) {
	for _, pattern := range patterns {
		all = append(all, model.Rule{Effect: effect, Pattern: pattern})
	}
	return all
}

// toolsOf names the same tools on each server, as a host would.
func toolsOf(servers, tools []string) (all []*model.Tool) {
	for server, prefix := range names.Servers(servers) {
		for tool, public := range names.Items(server, prefix, tools) {
			all = append(all, &model.Tool{Name: public.Name, Clash: public.Clash, Server: server, Tool: tool})
		}
	}
	return all
}

func TestModes(t *testing.T) {
	yes, no := new(true), new(false)
	for name, c := range map[string]struct {
		tool model.Tool
		want [4]model.Effect // in the order of model.Modes
	}{
		"read-only":                 {model.Tool{Hints: model.Hints{ReadOnly: yes}}, [4]model.Effect{allow, allow, allow, allow}},
		"not destructive":           {model.Tool{Hints: model.Hints{Destructive: no}}, [4]model.Effect{ask, allow, deny, allow}},
		"no annotations":            {model.Tool{}, [4]model.Effect{ask, ask, deny, allow}},
		"read-only and destructive": {model.Tool{Hints: model.Hints{ReadOnly: yes, Destructive: yes}}, [4]model.Effect{ask, ask, deny, allow}},
		"changed":                   {model.Tool{Hints: model.Hints{ReadOnly: yes, Destructive: no}, Changed: true}, [4]model.Effect{ask, ask, deny, allow}},
		"distrusted":                {model.Tool{Hints: model.Hints{ReadOnly: yes, Destructive: no}, Distrusted: true}, [4]model.Effect{ask, ask, deny, allow}},
	} {
		for i, mode := range model.Modes() {
			if got := New(mode, nil).Decide(&c.tool, false); got.Effect != c.want[i] {
				t.Errorf("%s in %s: got %+v", name, mode, got)
			}
		}
		if SideBySide(&c.tool) != (name == "read-only") {
			t.Errorf("%s: side by side is %v", name, SideBySide(&c.tool))
		}
	}
}

func TestRules(t *testing.T) {
	plain := toolsOf([]string{"git-hub"}, []string{"get.issue"})[0]
	destructive, changed := *plain, *plain
	destructive.Hints.Destructive, changed.Changed = new(true), true
	for name, c := range map[string]struct {
		rules []model.Rule
		tool  *model.Tool
		saved bool
		want  model.Effect
	}{
		"public name":                       {rules(allow, "mcp__git_hub__get_issue"), plain, false, allow},
		"original spelling":                 {rules(allow, "mcp__git-hub__get.issue"), plain, false, allow},
		"glob":                              {rules(allow, "mcp__git-hub__get_*"), plain, false, allow},
		"whole server":                      {rules(allow, "mcp__git-hub"), plain, false, allow},
		"start of a server's name":          {rules(allow, "mcp__git"), plain, false, ask},
		"deny before allow":                 {append(rules(allow, "*"), rules(deny, "mcp__git_hub")...), plain, true, deny},
		"ask before allow and saved":        {append(rules(allow, "*"), rules(ask, "mcp__*__get_*")...), plain, true, ask},
		"destructive under every server":    {rules(allow, "mcp__*", "*", "mcp__git*__*"), &destructive, false, ask},
		"destructive under its own server":  {rules(allow, "mcp__git_hub__*"), &destructive, false, allow},
		"saved answer":                      {nil, plain, true, allow},
		"saved answer after a change":       {nil, &changed, true, ask},
		"written rule holds after a change": {rules(allow, "mcp__git_hub"), &changed, false, allow},
	} {
		if got := New(model.ModeDefault, c.rules).Decide(c.tool, c.saved); got.Effect != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestNoCollisionEscapesADenyOrGainsAnAllow(t *testing.T) {
	awkward := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("a_-.天气")), 1, 4, -1), 1, 4)
	rapid.Check(t, func(t *rapid.T) {
		tools := toolsOf(awkward.Draw(t, "servers"), awkward.Draw(t, "tools"))
		for _, tool := range tools {
			for _, written := range []string{tool.Name, "mcp__" + tool.Server + "__" + tool.Tool, "mcp__" + tool.Server} {
				if !New(model.ModeBypass, rules(deny, written)).Hides(tool) {
					t.Fatalf("%+v escapes the deny rule %s", tool, written)
				}
			}
			alone := toolsOf([]string{tool.Server}, []string{tool.Tool})[0]
			prefix, _ := names.Prefix(tool.Name)
			if !New(model.ModeBypass, rules(deny, tool.Name)).Hides(alone) || !New(model.ModeBypass, rules(deny, prefix)).Hides(alone) {
				t.Fatalf("%+v escapes the deny rule %s once the collision is gone", alone, tool.Name)
			}
			for _, other := range tools {
				if Among([]string{tool.Name}, other) != (other == tool) {
					t.Fatalf("the allow rule %s is wrong for %+v", tool.Name, other)
				}
				for _, whole := range []string{prefix, prefix + "__*"} {
					if Among([]string{whole}, other) != (other.Server == tool.Server) {
						t.Fatalf("the allow rule %s is wrong for %+v", whole, other)
					}
				}
			}
		}
	})
}

func TestAServersNameAsWrittenMeansNoOtherServer(t *testing.T) {
	for _, tool := range toolsOf([]string{"a", "a--b", "a-"}, []string{"b__x", "_x", "x"}) {
		for _, server := range []string{"a--b", "a-"} {
			for _, written := range []string{"mcp__" + server, "mcp__" + server + "__*"} {
				if Among([]string{written}, tool) != (tool.Server == server) {
					t.Errorf("the allow rule %s is wrong for %+v", written, tool)
				}
			}
		}
	}
}

func TestIdleRulesAndClosedServers(t *testing.T) {
	up := model.ServerStatus{ServerID: model.ServerID{Name: "up"}, Prefix: "mcp__up", State: model.StateConnected}
	down := model.ServerStatus{ServerID: model.ServerID{Name: "down"}, Prefix: "mcp__down", State: model.StateFailed}
	catalog := &model.Catalog{Servers: []model.ServerStatus{down, up}, Offers: []*model.Offer{{Tools: toolsOf([]string{"up"}, []string{"a"})}}}
	policy := New(model.ModeDefault, rules(deny, "mcp__up__a", "mcp__up__typo", "mcp__down__*"))
	if idle := policy.Idle(catalog, nil); len(idle) != 1 || idle[0].Pattern != "mcp__up__typo" {
		t.Errorf("idle: %v", idle)
	}
	if policy.Closes(up) || !policy.Closes(down) {
		t.Error("only a rule for a whole server closes it")
	}
}
