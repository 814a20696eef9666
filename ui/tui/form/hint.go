package form

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// Describe says in a few inert words what a schema takes: its kind, then its bounds.
func Describe(node *schema.Node) string {
	parts := []string{kindOf(node)}
	for _, bound := range []string{
		numberRange(node), countRange(node.MinLength, node.MaxLength, "chars"), countRange(node.MinItems, node.MaxItems, "items"),
	} {
		if bound != "" {
			parts = append(parts, bound)
		}
	}
	if node.Pattern != "" {
		parts = append(parts, "/"+node.Pattern+"/")
	}
	return safe.Line(strings.Join(parts, " · "))
}

func kindOf(node *schema.Node) string {
	switch {
	case node.Kind == schema.String && node.Format != "":
		return node.Format
	case node.Kind == schema.Array && node.Items.Kind != schema.Any:
		return string(node.Items.Kind) + "[]"
	case len(node.Kinds) > 0:
		kinds := make([]string, len(node.Kinds))
		for i, kind := range node.Kinds {
			kinds[i] = cmp.Or(string(kind), "any")
		}
		return strings.Join(kinds, " | ")
	case node.Kind == schema.Any && len(node.Choices) > 0:
		return "choice"
	}
	return cmp.Or(string(node.Kind), "any")
}

func numberRange(node *schema.Node) string {
	if node.Minimum != "" && node.Maximum != "" {
		return fmt.Sprintf("%s to %s", node.Minimum, node.Maximum)
	}
	var parts []string
	for _, bound := range [][2]string{
		{"≥ ", node.Minimum.String()}, {"> ", node.ExclusiveMin.String()}, {"≤ ", node.Maximum.String()}, {"< ", node.ExclusiveMax.String()},
	} {
		if bound[1] != "" {
			parts = append(parts, bound[0]+bound[1])
		}
	}
	return strings.Join(parts, ", ")
}

func countRange(least, most *int, unit string) string {
	switch {
	case least != nil && most != nil:
		return fmt.Sprintf("%d to %d %s", *least, *most, unit)
	case least != nil && *least > 1:
		return "≥ " + strconv.Itoa(*least) + " " + unit
	case most != nil:
		return "≤ " + strconv.Itoa(*most) + " " + unit
	}
	return ""
}

// placeholder is what an empty text field shows.
func (f *field) placeholder() string {
	switch {
	case f.kept != nil:
		return `"" (empty text)`
	case f.Default != nil:
		return "default: " + safe.Line(f.titleOf(f.Default))
	case f.takesJSON():
		return "JSON"
	}
	switch f.Format {
	case "date":
		return "YYYY-MM-DD"
	case "date-time":
		return "YYYY-MM-DDThh:mm:ssZ"
	case "email":
		return "name@example.com"
	case "uri":
		return "https://…"
	}
	return ""
}

// titleOf names a value by the title of its choice, if it has one.
func (f *field) titleOf(value json.RawMessage) string {
	for _, choice := range f.choices {
		if bytes.Equal(choice.Value, value) {
			return choice.Title
		}
	}
	return schema.Plain(value)
}
