package servers

import (
	"context"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// review shows what the server would run or reach. An answer holds only for the content that was shown.
func (v *View) review() {
	status, _ := v.status()
	kit.Async(v.env, func(context.Context) (model.Review, error) {
		return v.host.Review(status.Name)
	}, func(review model.Review, err error) {
		if v.env.Fail(err); err != nil {
			return
		}
		answer := func(action model.ServerAction, done string) func() {
			return func() {
				v.control(model.ControlServer{Server: status.Name, Action: action, Digest: review.Digest}, done)
			}
		}
		v.env.Sheet("Start "+safe.Line(status.Name)+"?", func(width int) []string { return kit.Review(v.env.Theme, review, width) },
			kit.Do("y", "Approve", "approve", answer(model.ActApprove, "Approved")),
			kit.Do("s", "Approve, sandboxed", "sandboxed", answer(model.ActApproveSandboxed, "Approved")).Unless(review.Sandbox == nil, "it cannot be sandboxed"),
			kit.Do("n", "Reject", "reject", answer(model.ActReject, "Rejected")),
			kit.Do("esc", "Decide later", "later", func() {}))
	})
}

// changes is the page of how a server's definitions differ from the pinned ones.
type changes struct {
	text
	fetch
	drift model.Drift
}

func (*changes) title() string { return "Changes" }

func (p *changes) load(fresh bool) {
	status, _ := p.view.status()
	if fresh {
		p.drift = model.Drift{}
		p.pager.Show(p.render)
	}
	read(p.view.env, &p.fetch, fresh, func() (model.Drift, error) {
		if status.State != model.StateConnected && !status.Changed {
			return model.Drift{}, nil
		}
		return p.view.host.Drift(status.Name)
	}, func(drift model.Drift) {
		p.drift = drift
		p.pager.Refresh()
	})
}

func (p *changes) keys(shown, focused bool) []kit.Group {
	accept := kit.Do("A", "Accept the change that shows", "accept", func() {
		p.view.control(model.ControlServer{Server: p.view.shown.server, Action: model.ActAccept, Digest: p.drift.Digest}, "Accepted the definitions of")
	}).Unless(p.drift.Diff == "", "there is no change")
	return append(p.text.keys(shown, focused), kit.Group{Title: "Servers: Changes", Active: shown, Actions: []kit.Action{accept}})
}

func (p *changes) draw(width, height int, focused bool) (kit.Block, string) {
	t := p.view.env.Theme
	if block, needed := p.placeholder(p.view.env, width, height); needed {
		return block, ""
	}
	if p.drift.Diff == "" {
		next := "What a server offers is pinned when it first connects. A later change shows here."
		return kit.Placeholder(t, width, height, t.Strong.Render("No change"), next), ""
	}
	return p.text.draw(width, height, focused)
}

func (p *changes) render(width int) []string {
	t := p.view.env.Theme
	lines := t.Warn.Each(kit.Wrap("New and changed tools get nothing from their annotations or from saved answers. Press A to accept the change.", width))
	lines = append(lines, "")
	altered := p.drift.Changed
	if p.drift.Instructions {
		altered = append([]string{"(the instructions)"}, altered...)
	}
	for i, names := range [][]string{p.drift.Added, altered, p.drift.Removed} {
		if len(names) > 0 {
			lines = append(lines, kit.Field(t, []string{"Added", "Changed", "Removed"}[i], safe.Reveal(strings.Join(names, ", ")), kit.LabelWidth, width)...)
		}
	}
	return append(append(lines, ""), kit.Diff(t, plain.Diff(p.drift.Diff), width)...)
}
