package catalog

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

const labelWidth = 8

// describe draws an item's preview. The description is not read as Markdown, so
// that the user sees all that the model is told.
func (v *View) describe(it *item, width int) []string {
	t := v.env.Theme
	lines := kit.Wrap(kindMark(t, it.kind).String()+t.Muted.Render(" · ")+safe.Line(it.owner()), width)
	lines = append(lines, "")
	if it.title != "" && it.title != it.label {
		lines = append(lines, t.Strong.Each(kit.Wrap(safe.Line(it.title), width))...)
	}
	description := safe.Text(safe.Clip(strings.TrimSpace(it.description), maxShownChars))
	lines = append(lines, kit.Wrap(cmp.Or(description, t.Muted.Render("No description.")), width)...)
	lines = append(lines, "")
	for _, field := range v.fields(it) {
		if field[1] != "" {
			lines = append(lines, kit.Field(t, field[0], field[1], labelWidth, width)...)
		}
	}
	if it.schema != nil {
		lines = append(lines, section(t, "Arguments", it.schema, width)...)
	}
	if it.tool != nil && it.tool.OutputSchema != nil {
		lines = append(lines, section(t, "Returns", it.tool.OutputSchema, width)...)
	}
	return lines
}

// fields returns labels with their inert values.
func (v *View) fields(it *item) [][2]string {
	t := v.env.Theme
	fields := [][2]string{{"Name", t.Code.Render(safe.Reveal(it.use))}, {"Type", safe.Line(it.mimeType)}}
	if it.tool == nil {
		return fields
	}
	decision := v.env.Engine.Decide(it.tool)
	fields = append(fields,
		[2]string{"Hints", annotations(t, it.tool.Annotations)},
		[2]string{"Model", t.Effect(decision.Effect).String() + t.Muted.Render(": "+safe.Line(decision.Basis))},
		[2]string{"Cost", "about " + kit.Amount(it.tool.Tokens()) + " tokens"},
		[2]string{"Problem", t.Bad.Render(safe.Line(it.tool.Unsupported))},
	)
	if it.tool.Changed {
		fields = append(fields, [2]string{"Pin", t.Warn.Render("new or changed; Servers (4) shows how")})
	}
	return fields
}

// annotations words each annotation that the server gave.
func annotations(t *theme.Theme, raw json.RawMessage) string {
	known := map[string][2]string{
		"readOnlyHint":    {t.Good.Render("read-only"), "writes"},
		"destructiveHint": {t.Bad.Render("destructive"), "not destructive"},
		"idempotentHint":  {"idempotent", "not idempotent"},
		"openWorldHint":   {"open world", "closed world"},
	}
	var words []string
	for _, member := range schema.ParseMembers(raw) {
		switch pair, isHint := known[member.Name]; {
		case isHint && string(member.Value) == "true":
			words = append(words, pair[0])
		case isHint && string(member.Value) == "false":
			words = append(words, pair[1])
		case member.Name != "title":
			words = append(words, safe.Line(member.Name+": "+schema.Plain(member.Value)))
		}
	}
	return cmp.Or(strings.Join(words, ", "), t.Muted.Render("none given"))
}

func section(t *theme.Theme, heading string, objectSchema json.RawMessage, width int) []string {
	lines := drawTree(t, schema.Parse(objectSchema), width)
	if len(lines) == 0 {
		lines = []string{t.Muted.Render("None named.")}
	}
	return append([]string{"", t.Title.Render(heading)}, lines...)
}
