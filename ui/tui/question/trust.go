package question

import (
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// labelWidth is that of the labels of [kit.Review], and so of all questions.
const labelWidth = 11

func (p *page) askTrust() {
	p.offer("Trust",
		p.choice("n enter", "Reject the server", "reject", model.ChoiceDecline),
		p.choice("y", "Approve the server", "approve", model.ChoiceAccept),
		p.choice("s", "Approve it, sandboxed", "approve, sandboxed", model.ChoiceSandboxed).Unless(p.Trust.Sandbox == nil, "this server cannot be confined here"),
		p.choice("esc", "Decide later, in Servers", "later", model.ChoiceCancel))
	p.marked = 0
	p.text.Show(p.review)
}

func (p *page) review(width int) []string {
	t := p.env.Theme
	headline := kit.Wrap(t.Strong.Render(safe.Reveal(p.Message))+" It comes from this project's files.", width)
	return slices.Concat(headline, []string{""}, kit.Review(t, *p.Trust, width))
}

// exact lays out a labelled value without dropping a space of it.
func (p *page) exact(label, value string, width int) []string {
	return kit.Hang(p.env.Theme.Muted.Render(kit.Fit(label, labelWidth)), kit.Spaces(labelWidth), kit.Break(value, width-labelWidth))
}
