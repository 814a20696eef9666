package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// fill asks for each field of a form, then whether to send it. The end of input cancels.
func (p *Prompter) fill(ctx context.Context, q model.Question) model.Answer {
	var values schema.Members
	for _, property := range schema.Parse(q.Schema).Properties {
		value, ok := p.field(ctx, property)
		if !ok {
			return model.Answer{Choice: model.ChoiceCancel}
		}
		if value != nil {
			values.Set(property.Name, value)
		}
	}
	answer := p.choose(ctx, "Send it? [y/N] ")
	answer.Values = values.JSON()
	return answer
}

// field asks until it gets a valid value. That is nil for a field that is left alone.
func (p *Prompter) field(ctx context.Context, property schema.Property) (value json.RawMessage, ok bool) {
	if property.Description != "" {
		fmt.Fprintln(p.Err, "  "+safe.Line(property.Description))
	}
	for {
		line, ok := p.read(ctx, safe.Line(label(property))+": ")
		if !ok || line == "" && (!property.Required || property.Default != nil) {
			return nil, ok
		}
		value, err := property.Coerce(line)
		if line == "" {
			err = schema.Problem{Message: "is required"}
		} else if err == nil {
			if problems := property.Check(value); len(problems) > 0 {
				err = problems[0]
			}
		}
		if err == nil {
			return value, true
		}
		fmt.Fprintln(p.Err, "  "+safe.Line(property.Name+": "+err.Error()))
	}
}

func label(property schema.Property) string {
	choices := property.Choices
	if property.Items != nil {
		choices = property.Items.Choices
	}
	var options []string
	for _, choice := range choices {
		option := schema.Plain(choice.Value)
		if choice.Title != option {
			option += " = " + choice.Title
		}
		options = append(options, option)
	}
	hint := cmp.Or(strings.Join(options, ", "), property.Format, string(property.Kind), "any")
	if property.Kind == schema.Array && choices != nil {
		hint = "one, or a JSON array, of " + hint
	}
	if property.Default != nil {
		hint += "; default " + schema.Plain(property.Default)
	} else if !property.Required {
		hint += "; optional"
	}
	return fmt.Sprintf("%s (%s)", cmp.Or(property.Title, property.Name), hint)
}
