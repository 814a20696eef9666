package kit

import (
	"image"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Input is a field of one line, for a filter or a name. It turns the tabs and line
// ends of a paste into spaces. The zero value is ready to use.
type Input struct {
	Placeholder string

	field *textinput.Model
}

func (in *Input) model() *textinput.Model {
	if in.field == nil {
		in.field = new(textinput.New())
		in.field.SetVirtualCursor(false)
		in.field.Focus()
	}
	return in.field
}

func (in *Input) String() string { return in.model().Value() }

// Set replaces the text, and puts the caret at its end.
func (in *Input) Set(text string) {
	in.model().SetValue(text)
	in.field.CursorEnd()
}

// Update takes a key or a paste, and reports whether the text changed.
func (in *Input) Update(msg tea.Msg) bool {
	before := in.String()
	*in.field, _ = in.field.Update(msg)
	return in.String() != before
}

// Draw returns one inert line, scrolled to the caret.
func (in *Input) Draw(t *theme.Theme, width int, focused bool) Block {
	text, from, caret := in.String(), 0, 0
	if focused {
		caret = len(string([]rune(text)[:in.field.Position()]))
	}
	column := Width(shown(text[:caret]))
	for column >= width-1 && from < caret {
		source, _, cells := glyph(text[from:])
		from, column = from+len(source), column-cells
	}
	block := Lines(Clip(shown(text[from:]), width))
	if text == "" {
		block.Lines[0] = t.Muted.Render(Clip(in.Placeholder, width))
	}
	if focused {
		block.Cursor = &image.Point{X: max(column, 0)}
	}
	return block
}
