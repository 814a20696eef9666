package kit

import (
	"image"
	"strings"

	"charm.land/bubbles/v2/textarea"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Input is a text field of one line, with the usual editing keys. The zero value is ready to use.
type Input struct {
	Placeholder string
	// Secret shows dots in place of the text.
	Secret bool

	field *textinput.Model
	first int // the first character in view
}

func (in *Input) editor() *textinput.Model {
	if in.field == nil {
		in.field = new(textinput.New())
		in.field.SetVirtualCursor(false)
		in.field.Focus()
	}
	return in.field
}

// Value returns the text.
func (in *Input) Value() string {
	if in.field == nil {
		return ""
	}
	return in.field.Value()
}

// SetValue replaces the text, and puts the caret at its end.
func (in *Input) SetValue(text string) {
	in.editor().SetValue(text)
	in.field.CursorEnd()
}

// Update takes a key or a paste, and reports whether the text changed.
func (in *Input) Update(msg tea.Msg) bool {
	before := in.Value()
	field := in.editor()
	*field, _ = field.Update(msg)
	return in.Value() != before
}

// Draw returns one inert line, scrolled to the caret.
func (in *Input) Draw(t *theme.Theme, width int, focused bool) Block {
	text, caret := []rune(in.Value()), 0
	if in.Secret {
		text = []rune(strings.Repeat("•", len(text)))
	}
	if focused && len(text) > 0 {
		caret = in.field.Position()
	}
	shown := func(runes []rune) string { return safe.Text(string(runes)) }
	in.first = max(min(in.first, caret, len(text)-width/2), caret-width, 0)
	for in.first < caret && Width(shown(text[in.first:caret])) >= width-1 {
		in.first++
	}
	block := Lines(Clip(shown(text[in.first:]), width))
	if len(text) == 0 {
		block.Lines[0] = t.Muted.Render(Clip(in.Placeholder, width))
	}
	if focused {
		block.Cursor = &image.Point{X: Width(shown(text[in.first:caret]))}
	}
	return block
}

// Area is a text field of several lines that grows with its text. Enter adds a
// line unless an action claims it. The zero value is ready to use.
type Area struct {
	Placeholder string

	field         *textarea.Model
	width, height int
	drawn         Block // empty when out of date
}

// Editor returns the field itself, in order to change it.
func (a *Area) Editor() *textarea.Model {
	if a.field == nil {
		a.field = new(textarea.New())
		a.field.Prompt, a.field.ShowLineNumbers, a.field.MaxWidth = "", false, 0
		a.field.DynamicHeight, a.field.MinHeight, a.field.MaxContentHeight = true, 1, 1<<30
		a.field.KeyMap.InsertNewline.SetKeys("enter", "ctrl+j", "shift+enter", "alt+enter")
		a.field.SetStyles(textarea.Styles{})
		a.field.SetVirtualCursor(false)
		a.field.Focus()
	}
	a.drawn = Block{}
	return a.field
}

// Value returns the text.
func (a *Area) Value() string {
	if a.field == nil {
		return ""
	}
	return a.field.Value()
}

// SetValue replaces the text, and puts the caret at its end.
func (a *Area) SetValue(text string) { a.Editor().SetValue(text) }

// Update takes a key or a paste.
func (a *Area) Update(msg tea.Msg) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: strings.ReplaceAll(paste.Content, "\r\n", "\n")}
	}
	field := a.Editor()
	*field, _ = field.Update(msg)
}

// Draw returns from one to height inert lines, scrolled to the caret.
func (a *Area) Draw(t *theme.Theme, width, height int, focused bool) Block {
	if a.drawn.Lines == nil || width != a.width || height != a.height {
		a.redraw(width, height)
	}
	block := a.drawn.Window(0, len(a.drawn.Lines))
	if len(block.Lines) == 1 && a.Value() == "" {
		block.Lines[0] = t.Muted.Render(Clip(a.Placeholder, width))
	}
	if !focused {
		block.Cursor = nil
	}
	return block
}

func (a *Area) redraw(width, height int) {
	field := a.Editor()
	a.width, a.height, field.MaxHeight = width, height, max(height, 1)
	field.SetWidth(width)
	*field, _ = field.Update(nil) // scrolls to the caret
	cursor := field.Cursor()
	a.drawn = Block{Lines: strings.Split(safe.Text(Strip(field.View())), "\n"), Cursor: &image.Point{X: cursor.X, Y: cursor.Y}}
}
