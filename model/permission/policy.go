// Package permission decides whether a call may run.
package permission

import (
	"fmt"
	"slices"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
)

// Policy is a mode with rules. It never changes, so its pointer serves as a cache key.
type Policy struct {
	mode  model.Mode
	rules []rule
}

type rule struct {
	model.Rule
	pattern pattern
}

func (r rule) basis() string { return fmt.Sprintf("%s rule %s (%s)", r.Effect, r.Pattern, r.Scope) }

// New makes a policy.
func New(mode model.Mode, rules []model.Rule) *Policy {
	policy := &Policy{mode: mode}
	for _, r := range rules {
		policy.rules = append(policy.rules, rule{r, compile(r.Pattern)})
	}
	return policy
}

// Decision is what a policy says of a call.
type Decision struct {
	Effect model.Effect
	// Basis is the rule, mode or saved answer behind it.
	Basis string
	// Savable is true if a saved "yes" would spare the question next time.
	Savable bool
}

// Decide applies deny rules, ask rules, allow rules, a saved answer, then the
// mode. A tool with no server is a built-in one.
func (p *Policy) Decide(tool *model.Tool, saved bool) Decision {
	if r, ok := p.match(model.EffectDeny, tool); ok {
		return Decision{Effect: model.EffectDeny, Basis: r.basis()}
	}
	if r, ok := p.match(model.EffectAsk, tool); ok {
		return p.ask(r.basis(), false)
	}
	if r, ok := p.match(model.EffectAllow, tool); ok {
		return Decision{Effect: model.EffectAllow, Basis: r.basis()}
	}
	hints := trustedHints(tool)
	harmless := hints.Destructive != nil && !*hints.Destructive
	switch {
	case saved && !tool.Changed:
		return Decision{Effect: model.EffectAllow, Basis: "saved answer"}
	case p.mode == model.ModeBypass:
		return Decision{Effect: model.EffectAllow, Basis: "mode " + string(p.mode)}
	case hints.IsReadOnly():
		return Decision{Effect: model.EffectAllow, Basis: "read-only, in mode " + string(p.mode)}
	case harmless && p.mode == model.ModeAcceptEdits:
		return Decision{Effect: model.EffectAllow, Basis: "not destructive, in mode " + string(p.mode)}
	case tool.Changed:
		return p.ask("the tool is new or changed since its server was pinned", true)
	case tool.Hints.IsDestructive():
		return p.ask("the tool is destructive", true)
	case tool.Distrusted:
		return p.ask("its server has trustHints: false", true)
	}
	return p.ask("the tool is not marked read-only", true)
}

func (p *Policy) ask(basis string, savable bool) Decision {
	if p.mode == model.ModeDontAsk {
		return Decision{Effect: model.EffectDeny, Basis: basis + ", in mode " + string(p.mode)}
	}
	return Decision{Effect: model.EffectAsk, Basis: basis, Savable: savable}
}

func (p *Policy) match(effect model.Effect, tool *model.Tool) (rule, bool) {
	spelled := sync.OnceValue(func() spellings { return spell(tool) })
	for _, r := range p.rules {
		switch {
		case r.Effect != effect:
		case effect != model.EffectAllow && r.pattern.reaches(spelled()):
			return r, true
		case effect == model.EffectAllow && r.pattern.means(tool) && (r.pattern.namesServer || !tool.Hints.IsDestructive()):
			return r, true
		}
	}
	return rule{}, false
}

// Hides reports whether a deny rule keeps the tool from the model.
func (p *Policy) Hides(tool *model.Tool) bool {
	_, denied := p.match(model.EffectDeny, tool)
	return denied
}

// Closes reports whether a deny rule covers a whole server, with its resources and skills.
func (p *Policy) Closes(server model.ServerStatus) bool {
	return slices.ContainsFunc(p.rules, func(r rule) bool { return r.Effect == model.EffectDeny && r.pattern.closes(server) })
}

// Idle returns the rules that match none of the tools and cover none of the
// servers. A rule that may be meant for a server that is not up is not idle.
func (p *Policy) Idle(catalog *model.Catalog, builtins []*model.Tool) []model.Rule {
	idle := slices.Clone(p.rules)
	for _, tool := range slices.AppendSeq(slices.Clone(builtins), catalog.Tools()) {
		if len(idle) == 0 {
			break
		}
		spelled := spell(tool)
		idle = slices.DeleteFunc(idle, func(r rule) bool { return r.pattern.reaches(spelled) })
	}
	var rules []model.Rule
	for _, r := range idle {
		mayMean := func(server model.ServerStatus) bool {
			return r.pattern.closes(server) || server.State != model.StateConnected && r.pattern.mayReach(server)
		}
		if !slices.ContainsFunc(catalog.Servers, mayMean) {
			rules = append(rules, r.Rule)
		}
	}
	return rules
}

// Among reports whether one of the patterns means the tool.
func Among(patterns []string, tool *model.Tool) bool {
	return slices.ContainsFunc(patterns, func(text string) bool { return compile(text).means(tool) })
}

// SideBySide reports whether a call of the tool may run beside others.
func SideBySide(tool *model.Tool) bool { return trustedHints(tool).IsReadOnly() }

func trustedHints(tool *model.Tool) model.Hints {
	if tool.Changed || tool.Distrusted {
		return model.Hints{}
	}
	return tool.Hints
}
