package question

import (
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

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
