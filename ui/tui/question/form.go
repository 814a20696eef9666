package question

import (
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/form"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// elicitation is the schema form with the three answers that a server can get.
type elicitation struct {
	*form.Form
	answers kit.Group
}

func (p *page) askForm() {
	fields := form.New(p.env, p.Schema)
	p.offer("Form",
		kit.Do("ctrl+s", "Submit the form", "submit", func() {
			if values, ok := fields.Submit(); ok {
				p.answer(model.Answer{Choice: model.ChoiceAccept, Values: values})
			}
		}),
		p.choice("ctrl+d", "Decline to answer", "decline", model.ChoiceDecline),
		p.choice("esc", "Cancel without deciding", "cancel", model.ChoiceCancel))
	p.choices.Active = true
	p.fields = elicitation{fields, p.choices}
	p.text.Show(p.message)
}

func (e elicitation) Keys() []kit.Group { return append([]kit.Group{e.answers}, e.Form.Keys()...) }
