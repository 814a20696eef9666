package question

import (
	"cmp"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// labelWidth is that of the labels of [plain.Review], and so of all questions.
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
	t, review := p.env.Theme, *p.Trust
	review.Diff = ""
	lines := kit.Wrap(t.Strong.Render(safe.Reveal(p.Message))+" It comes from this project's files.", width)
	lines = append(lines, "")
	for row := range strings.Lines(plain.Review(review)) {
		label, value := strings.TrimSpace(row[:labelWidth]), strings.TrimSuffix(row[labelWidth:], "\n")
		if label == "Command" || label == "URL" || label == "Helper" {
			value = t.Warn.Render(value)
		}
		lines = append(lines, p.exact(label, value, width)...)
	}
	if box := review.Sandbox; box != nil {
		network := "no network"
		if box.Network {
			network = "network"
		}
		list := func(folders []string) string {
			return cmp.Or(safe.Reveal(strings.Join(folders, ", ")), "nothing of yours")
		}
		lines = append(lines, kit.Field(t, "Sandboxed", "reads "+list(box.Read)+"; writes "+list(box.Write)+"; "+network, labelWidth, width)...)
	}
	if p.Trust.Diff != "" {
		lines = append(lines, "", t.Warn.Render("! Changed since it was approved"))
		lines = append(lines, kit.Diff(t, plain.Diff(p.Trust.Diff), width)...)
	}
	return lines
}

// exact lays out a labelled value without dropping a space of it.
func (p *page) exact(label, value string, width int) []string {
	return kit.Hang(p.env.Theme.Muted.Render(kit.Fit(label, labelWidth)), kit.Spaces(labelWidth), kit.Break(value, width-labelWidth))
}
