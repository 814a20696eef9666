package catalog

import (
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/form"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

const (
	// maxTreeLines bounds a tree, which references can make far larger than its schema.
	maxTreeLines = 1000
	// minTreeWidth is the room that deep nesting leaves for a property.
	minTreeWidth = 16
)

type tree struct {
	theme *theme.Theme
	width int
	lines []string
}

// drawTree shows the properties of a schema, and theirs below them.
func drawTree(t *theme.Theme, root *schema.Node, width int) []string {
	drawing := tree{theme: t, width: width}
	drawing.branch(members(root), "", nil)
	if len(drawing.lines) > maxTreeLines {
		return append(drawing.lines[:maxTreeLines], t.Muted.Render("… and more, which the form opens"))
	}
	return drawing.lines
}

// members returns the properties of an object, or of the items of an array.
func members(node *schema.Node) []schema.Property {
	if node.Kind == schema.Array {
		return node.Items.Properties
	}
	return node.Properties
}

// branch draws properties. Every use of one definition shares its property nodes,
// so meeting one that is also above means that the schema refers to itself.
func (d *tree) branch(properties []schema.Property, margin string, above []*schema.Node) {
	for i, property := range properties {
		if len(d.lines) > maxTreeLines {
			return
		}
		first, rest := margin+"├ ", margin+"│ "
		if i == len(properties)-1 {
			first, rest = margin+"└ ", margin+"  "
		}
		inner, path := members(property.Node), append(slices.Clip(above), property.Node)
		repeats := slices.ContainsFunc(inner, func(p schema.Property) bool { return slices.Contains(path, p.Node) })
		room := max(d.width-kit.Width(rest), minTreeWidth)
		d.lines = append(d.lines, kit.Hang(d.theme.Border.Render(first), d.theme.Border.Render(rest), d.leaf(property, repeats, room))...)
		if !repeats {
			d.branch(inner, rest, path)
		}
	}
}

func (d *tree) leaf(property schema.Property, repeats bool, width int) []string {
	t := d.theme
	head := t.Strong.Render(safe.Line(property.Name))
	if property.Required {
		head += t.Warn.Render("*")
	}
	head += " " + t.Code.Render(form.Describe(property.Node))
	if property.Default != nil {
		head += t.Muted.Render(" = ") + t.Number.Render(kit.Clip(safe.Line(string(property.Default)), width))
	}
	if repeats {
		head += t.Muted.Render(" (as above)")
	}
	lines := kit.Wrap(head, width)
	choices := property.Choices
	if property.Kind == schema.Array {
		choices = property.Items.Choices
	}
	if len(choices) > 0 {
		values := make([]string, len(choices))
		for i, choice := range choices {
			values[i] = t.Text.Render(safe.Line(schema.Plain(choice.Value)))
		}
		lines = append(lines, kit.Wrap(strings.Join(values, t.Muted.Render(" | ")), width)...)
	}
	if property.Description != "" {
		lines = append(lines, t.Muted.Each(kit.Wrap(safe.Line(property.Description), width))...)
	}
	return lines
}
