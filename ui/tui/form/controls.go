package form

import (
	"image"
	"slices"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// A long text takes the form's height but for this much, and at least so many rows.
const roomAroundText, minTextRows = 10, 6

// The most lines that a list of choices takes; it scrolls within them.
const (
	maxChoiceRows  = 6
	maxSuggestions = 5
)

func (p painter) text(r row) {
	t := p.theme
	prompt, style := "› ", t.Muted
	if r.isItem() {
		prompt = r.label() + " "
	}
	if r.focused {
		style = t.Accent
	}
	indent := kit.Width(prompt)
	total := r.text.Layout(r.room - indent)
	caret, column := r.text.Position()
	most := max(minTextRows, p.form.size.Y-roomAroundText)
	first := kit.Around(caret, most, total)
	last := min(first+most, total)
	for at := first; at < last; at++ {
		line := r.text.Row(at)
		if r.text.String() == "" {
			line = t.Muted.Render(r.placeholder())
		}
		if line, prompt = style.Render(prompt)+line, kit.Spaces(indent); r.focused && at == caret {
			line = t.Selected.Render(kit.Fit(line, r.room))
			p.at, p.Cursor = len(p.Lines), &image.Point{X: r.x + indent + column, Y: len(p.Lines)}
		}
		p.spot(r.x+indent, r.room-indent, func(cell image.Point) {
			r.text.Place(at, cell.X)
			p.form.focusOn(r.field)
		})
		p.put(r, line)
	}
	p.more(r, first, total-last)
	if r.focused {
		p.suggestions(r)
	}
}

func (p painter) more(r row, above, below int) {
	if note := beyond(above, below); note != "" {
		p.put(r, "  "+p.theme.Muted.Render(note))
	}
}

func (p painter) suggestions(r row) {
	offered, selected := p.form.offered(), p.form.suggestions.selected-1
	first := kit.Around(selected, maxSuggestions, len(offered))
	last := min(first+maxSuggestions, len(offered))
	for i := first; i < last; i++ {
		line := p.theme.Muted.Render("  ↳ " + safe.Line(offered[i]))
		if i == selected {
			line, p.at = "  "+p.theme.Chip.Render("▸ "+safe.Line(offered[i])+" "), len(p.Lines)
		}
		p.spot(r.x, r.room, func(image.Point) {
			p.form.suggestions.selected = i + 1
			p.form.takeSuggestion()
		})
		p.put(r, line)
	}
	p.more(r, first, len(offered)-last)
}

// choices flows the choices into lines, and shows those around the highlighted one.
func (p painter) choices(r row) {
	const gap = 2
	labels := make([]string, len(r.choices))
	starts, x, marked := []int{0}, 0, 0 // the first choice of each line
	for i := range r.choices {
		labels[i] = p.choice(r, i)
		if x > 0 && x+kit.Width(labels[i]) > r.room {
			starts, x = append(starts, i), 0
		}
		if x += kit.Width(labels[i]) + gap; i == r.highlight {
			marked = len(starts) - 1
		}
	}
	total := len(starts)
	starts = append(starts, len(labels))
	first := kit.Around(marked, maxChoiceRows, total)
	last := min(first+maxChoiceRows, total)
	for at := first; at < last; at++ {
		line := ""
		for i := starts[at]; i < starts[at+1]; i++ {
			if line != "" {
				line += kit.Spaces(gap)
			}
			p.spot(r.x+kit.Width(line), kit.Width(labels[i]), func(image.Point) {
				p.form.focusOn(r.field)
				r.pick(i)
				p.form.edited()
			})
			line += labels[i]
		}
		if r.focused && at == marked {
			p.at = len(p.Lines)
		}
		p.put(r, line)
	}
	p.more(r, first, total-last)
}

func (p painter) choice(r row, i int) string {
	t := p.theme
	off, on := "○", "●"
	if r.control == manyControl {
		off, on = "[ ]", "[✓]"
	}
	label := t.Muted.Render(off)
	if slices.Contains(r.picked, i) {
		label = t.Good.Render(on)
	}
	title := safe.Line(r.choices[i].Title)
	if title == "" {
		title = `""`
	}
	if r.focused && i == r.highlight {
		return t.Selected.Render(label + " " + t.Link.Render(title))
	}
	return label + " " + title
}
