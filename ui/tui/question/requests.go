package question

import (
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

func (p *page) askConfirm() {
	p.offer("Confirm",
		p.choice("n enter esc", "Stop", "no", model.ChoiceDecline),
		p.choice("y", "Go on", "yes", model.ChoiceAccept))
	p.marked = 0
	p.text.Show(p.message)
}

func (p *page) askSampling() {
	p.offer("Sampling",
		p.choice("n enter esc", "Refuse the request", "refuse", model.ChoiceDecline),
		p.choice("y", "Let the model answer", "let the model answer", model.ChoiceAccept).
			Unless(p.env.State.Model.Problem != "", "no model is set; type the answer instead"),
		kit.Do("t", "Type the answer yourself", "type the answer", func() {
			p.write("Your answer, in place of the model's", model.ChoiceAccept, true, p.back())
		}))
	p.marked = 0
	p.text.Show(p.sampling)
}

func (p *page) sampling(width int) []string {
	lines := append(p.message(width), "")
	field := func(label, value string) {
		if value != "" {
			lines = append(lines, kit.Field(p.env.Theme, label, safe.Text(value), kit.LabelWidth, width)...)
		}
	}
	field("System", p.Sampling.System)
	for _, message := range p.Sampling.Messages {
		text := message.Text
		if n := len(message.Images); n > 0 {
			text = strings.TrimSpace(text + " [" + kit.Count(n, "image") + "]")
		}
		if message.Role == model.RoleAssistant {
			field("Assistant", text)
		} else {
			field("User", text)
		}
	}
	if limit := p.Sampling.MaxTokens; limit > 0 {
		field("Limit", fmt.Sprint(limit, " tokens"))
	}
	return lines
}
