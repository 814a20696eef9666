package servers

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

func (v *View) newApprovals() page {
	p := &table[model.TrustDecision]{env: v.env, name: "Approvals"}
	p.reload = func(fresh bool) { read(v.env, &p.fetch, fresh, v.host.Decisions, p.list.SetItems) }
	p.empty = func() (string, string) {
		return "No approvals or rejections", "A server of a project's .mcp.json starts only once you approve it. Your answers show here."
	}
	p.list.Filter = kit.Containing(func(d model.TrustDecision) string { return d.ID.Name + " " + d.ID.Source })
	p.list.Row = func(d model.TrustDecision, width int) string {
		mark := verdict(v.env.Theme, d)
		return kit.Spread(mark.Icon()+" "+safe.Line(d.ID.Name), mark.Style.Render(mark.Word), width)
	}
	p.detail = func(d model.TrustDecision) string {
		when := v.env.Local(d.Time).Format("2 Jan 2006 at 15:04")
		return verdict(v.env.Theme, d).String() + " on " + when + "\n" + v.env.Theme.Muted.Render(safe.Reveal(v.short(d.ID.Source)))
	}
	p.actions = func(d model.TrustDecision) []kit.Action {
		return []kit.Action{
			kit.Do("x", "Withdraw the answer, so that the server is asked about again", "withdraw", func() {
				v.control(model.ControlServer{Server: d.ID.Name, Action: model.ActWithdraw}, "Withdrew the answer for")
			}),
			kit.Do("X", "Withdraw every answer of this project", "withdraw all", func() {
				v.env.Confirm("Withdraw all", "Forget every approval and rejection of this project? Its servers stop, and ask again.", "withdraw all", func() {
					v.change("Withdrew every answer", func(context.Context) error { return v.host.ResetProjectChoices() })
				})
			}),
		}
	}
	return p
}

func verdict(t *theme.Theme, d model.TrustDecision) theme.Mark {
	switch {
	case d.Sandboxed:
		return theme.Mark{Symbol: "✓", Word: "approved, sandboxed", Style: t.Good}
	case d.Approved:
		return theme.Mark{Symbol: "✓", Word: "approved", Style: t.Good}
	}
	return theme.Mark{Symbol: "⊘", Word: "rejected", Style: t.Bad}
}

// saved is a rule, or else a saved answer.
type saved struct {
	rule  model.Rule
	grant model.Grant
}

func (s saved) isRule() bool { return s.rule != model.Rule{} }

func (s saved) subject() string {
	return cmp.Or(safe.Line(s.rule.Pattern), plain.Subject(s.grant.Server.Name, s.grant.Tool))
}

func (v *View) newRules() page {
	p := &table[saved]{env: v.env, name: "Rules and answers"}
	p.reload = func(bool) {
		var rows []saved
		settings := v.host.Settings()
		for _, rule := range settings.Rules {
			rows = append(rows, saved{rule: rule})
		}
		for _, grant := range settings.Grants {
			rows = append(rows, saved{grant: grant})
		}
		p.list.SetItems(rows)
	}
	p.empty = func() (string, string) {
		return "No rules or saved answers", "Answer “always” to a permission, or switch a tool off under a server's Tools."
	}
	p.list.Filter = kit.Containing(saved.subject)
	p.list.Row = func(s saved, width int) string {
		t := v.env.Theme
		mark, word := t.Effect(cmp.Or(s.rule.Effect, model.EffectAllow)), cmp.Or(string(s.rule.Effect), "always")
		return kit.Spread(mark.Style.Render(mark.Symbol+" "+kit.Fit(word, 7))+s.subject(), t.Muted.Render(cmp.Or(string(s.rule.Scope), "answer")), width)
	}
	p.detail = func(s saved) string {
		if s.isRule() {
			return fmt.Sprintf("%s\nA rule in your %s settings. Deny goes first, then ask, then allow.", v.env.Theme.Code.Render(s.subject()), s.rule.Scope)
		}
		return v.env.Theme.Code.Render(s.subject()) + "\nYou answered “always in this project”. It lapses while the tool's definition is changed."
	}
	p.actions = func(s saved) []kit.Action {
		return []kit.Action{kit.Do("x", "Remove the rule or the answer", "remove", func() { v.forget(s) })}
	}
	return p
}

// forget asks first where the removal would let more run.
func (v *View) forget(s saved) {
	remove := func() {
		v.change("Removed "+s.subject(), func(context.Context) error {
			if s.isRule() {
				return v.host.RemoveRule(s.rule)
			}
			return v.host.RemoveGrant(s.grant)
		})
	}
	if s.isRule() && s.rule.Effect != model.EffectAllow {
		v.env.Confirm("Remove a rule", fmt.Sprintf("Remove the %s rule %s? What it matches may then run unasked.", s.rule.Effect, s.rule.Pattern), "remove", remove)
	} else {
		remove()
	}
}

func (v *View) newAudit() page {
	p := &table[model.AuditEntry]{env: v.env, name: "Audit log"}
	p.reload = func(fresh bool) {
		conversation := v.env.State.ID
		read(v.env, &p.fetch, fresh, func() ([]model.AuditEntry, error) { return v.audit.AuditLog(conversation) }, p.list.SetItems)
	}
	p.empty = func() (string, string) {
		return "No decisions yet", "Each call that the model makes in this conversation is allowed or denied, and shows here."
	}
	p.list.Follow = true
	p.list.Filter = kit.Containing(func(e model.AuditEntry) string {
		return fmt.Sprint(e.Server, " ", e.Tool, " ", e.Outcome, " ", e.Basis)
	})
	p.list.Row = func(e model.AuditEntry, width int) string {
		t := v.env.Theme
		mark, clock := t.Effect(e.Outcome), t.Muted.Render(v.env.Local(e.Time).Format(time.TimeOnly))
		outcome := mark.Style.Render(mark.Symbol + " " + kit.Fit(safe.Line(string(e.Outcome)), 5))
		return kit.Clip(clock+" "+outcome+" "+plain.Subject(e.Server, e.Tool)+"  "+t.Muted.Render(safe.Line(e.Basis)), width)
	}
	p.detail = func(e model.AuditEntry) string {
		t := v.env.Theme
		hints := plain.Hints(model.Hints{ReadOnly: e.ReadOnly, Destructive: e.Destructive})
		return t.Code.Render(safe.Line(e.Name)) + "\n" + safe.Line(e.Basis) + "\n" +
			t.Muted.Render(hints) + "\n" + t.Muted.Render("arguments: sha256 "+kit.Clip(safe.Line(e.Arguments), 17))
	}
	p.actions = func(e model.AuditEntry) []kit.Action {
		return []kit.Action{kit.Do("t", "Show the call's frames in Traffic", "traffic", func() { v.env.Jump(kit.ShowFrames{Call: e.Call}) })}
	}
	return p
}
