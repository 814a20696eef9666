package form

import (
	"cmp"
	"image"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

const (
	// The lines of a description that show, away from its field and on it.
	briefLines, fullLines = 2, 6
	// minControlWidth is the room that deep nesting leaves for a field.
	minControlWidth = 24
)

// painter lays a form's fields out on a page.
type painter struct {
	form *Form
	*page
}

// row is where the lines of one field go.
type row struct {
	*field
	margin  string // the gutter, and a guide for each level of nesting
	x, room int
	focused bool
}

func (p painter) paint() {
	if p.form.Intro != nil {
		p.Add(p.form.Intro(p.width)...)
	}
	if len(p.Lines) > 0 {
		p.Add("")
	}
	if len(p.form.root.children) == 0 {
		p.Add(p.theme.Muted.Render("There is nothing to fill in."))
	}
	for i, child := range p.form.root.children {
		if i > 0 {
			p.Add("")
		}
		p.field(child, 0)
	}
}

func (p painter) row(f *field, depth int, focusable bool) row {
	depth = min(depth, max((p.width-minControlWidth)/2, 0))
	r := row{field: f, margin: "  ", x: gutterWidth + 2*depth, focused: focusable && !p.idle && f == p.form.focus}
	if r.focused {
		r.margin = p.theme.Accent.Render("▌ ")
	}
	r.margin += p.theme.Border.Render(strings.Repeat("│ ", depth))
	r.room = p.width - r.x
	return r
}

func (p painter) put(r row, lines ...string) {
	for _, line := range lines {
		p.Add(r.margin + kit.Clip(line, r.room))
	}
}

// spot makes the next line, from x on, take a click.
func (p painter) spot(x, width int, click func(at image.Point)) {
	p.spots = append(p.spots, spot{image.Rect(x, len(p.Lines), x+width, len(p.Lines)+1), click})
}

func (p painter) field(f *field, depth int) {
	r := p.row(f, depth, f.control != listControl)
	first, spots := len(p.Lines), len(p.spots)
	p.spots = append(p.spots, spot{click: func(image.Point) { p.form.focusOn(f) }})
	if r.focused {
		p.at = first
	}
	bare := f.isItem() && f.control == textControl
	problemShown := !bare && p.heading(r)
	switch f.control {
	case textControl:
		p.text(r)
	case oneControl, manyControl:
		p.choices(r)
	case groupControl:
		if !f.present {
			p.opener(r, "+ Fill in")
		}
	}
	if f.problem != "" && !problemShown {
		p.put(r, p.theme.Bad.Each(kit.Hang("✗ ", "  ", kit.Clamp(kit.Wrap(safe.Line(f.problem), r.room-2), fullLines, r.room-2)))...)
	}
	if f.control != groupControl || !f.present || !f.Required {
		p.spots[spots].Rectangle = image.Rect(0, first, p.width, len(p.Lines))
	}
	if r.focused {
		p.from, p.to = first, len(p.Lines)
	}
	for _, child := range f.children {
		p.field(child, depth+1)
	}
	if f.control == listControl {
		p.adder(f, depth, first)
	}
}

// heading puts down a field's label and description, and reports whether its problem found room there.
func (p painter) heading(r row) (problemShown bool) {
	t := p.theme
	style := t.Strong
	if r.field == p.form.focus && !p.idle {
		style = t.Title
	}
	label := style.Render(kit.Clip(safe.Line(r.label()), r.room-1))
	if r.Required {
		label += t.Warn.Render("*")
	}
	aside := t.Muted.Render(r.hint(r.focused))
	if problem := "✗ " + safe.Line(r.problem); r.problem != "" && kit.Width(label)+2+kit.Width(problem) <= r.room {
		aside, problemShown = t.Bad.Render(problem), true
	}
	p.put(r, label+"  "+aside)
	if most := briefLines; r.Description != "" && !r.isItem() {
		if r.focused {
			most = fullLines
		}
		text := safe.Line(safe.Clip(r.Description, (most+1)*r.room))
		p.put(r, t.Muted.Each(kit.Clamp(kit.Wrap(text, r.room), most, r.room))...)
	}
	return problemShown
}

// adder puts down the row that adds an item to a list.
func (p painter) adder(list *field, depth, first int) {
	r := p.row(list, depth, true)
	p.opener(r, "+ Add an item")
	if r.focused {
		p.from, p.to = first, len(p.Lines)
	}
}

func (p painter) opener(r row, label string) {
	if r.Default != nil && !r.present && len(r.children) == 0 {
		label += "  " + p.theme.Muted.Render(r.placeholder())
	}
	p.spot(0, p.width, func(image.Point) {
		p.form.focusOn(r.field)
		p.form.enter()
	})
	if !r.focused {
		p.put(r, p.theme.Muted.Render(label))
		return
	}
	p.at = len(p.Lines)
	p.put(r, p.theme.Selected.Render(kit.Spread(p.theme.Accent.Render(label), p.theme.Muted.Render("enter "), r.room)))
}

// hint stands after a label: what the field takes, or on a choice, how to make it.
func (f *field) hint(focused bool) string {
	if f.choices == nil || f.control == textControl {
		if takes := Describe(f.Node); takes != "string" && takes != "string[]" { // text goes without saying
			return takes
		}
		return ""
	}
	var parts []string
	switch {
	case focused && f.control == manyControl:
		parts = append(parts, "← → and space")
	case focused:
		parts = append(parts, "← →")
	}
	if f.control == manyControl {
		parts = append(parts, cmp.Or(countRange(f.MinItems, f.MaxItems, "choices"), "any of"))
	}
	if f.Default != nil && len(f.picked) == 0 {
		parts = append(parts, f.placeholder())
	}
	return strings.Join(parts, " · ")
}
