package kit

import (
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Input is a text field of one line. The zero value is ready to use.
type Input struct {
	Editor
	Placeholder string
}

// Update is [Editor.Update], but joins the lines of a paste.
func (in *Input) Update(msg tea.Msg) bool {
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: strings.ReplaceAll(strings.Trim(Pasted(paste), "\n"), "\n", " ")}
	}
	return in.Editor.Update(msg)
}

// Draw returns one inert line, scrolled to the caret.
func (in *Input) Draw(t *theme.Theme, width int, focused bool) Block {
	from, column := 0, 0
	if focused {
		column = Width(shown(in.text[:in.caret]))
	}
	for column >= width-1 && from < in.caret {
		source, _, cells := glyph(in.text[from:])
		from, column = from+len(source), column-cells
	}
	block := Lines(Clip(shown(in.text[from:]), width))
	if in.text == "" {
		block.Lines[0] = t.Muted.Render(Clip(in.Placeholder, width))
	}
	if focused {
		block.Cursor = &image.Point{X: column}
	}
	return block
}

// Area is a text field of several lines that grows with its text. The zero value is ready to use.
type Area struct {
	Editor
	Placeholder string

	top int // the first row in view
}

// Update is [Editor.Update], with the keys that add lines and move between them.
func (a *Area) Update(msg tea.Msg) bool {
	switch key, _ := msg.(tea.KeyPressMsg); key.String() {
	case "ctrl+j", "shift+enter", "alt+enter":
		a.Insert("\n")
		return true
	case "up":
		a.MoveRows(-1)
	case "down":
		a.MoveRows(1)
	}
	return a.Editor.Update(msg)
}

// Click puts the caret at a cell of what was last drawn.
func (a *Area) Click(mouse Mouse) { a.Place(a.top+mouse.Y, mouse.X) }

// Draw returns from one to height inert lines, scrolled to the caret.
func (a *Area) Draw(t *theme.Theme, width, height int, focused bool) (block Block) {
	rows := a.Layout(width)
	row, column := a.Position()
	height = min(max(height, 1), rows)
	a.top = max(min(a.top, row, rows-height), row-height+1)
	for at := range height {
		block.Add(a.Row(a.top + at))
	}
	if a.text == "" {
		block.Lines[0] = t.Muted.Render(Clip(a.Placeholder, width))
	}
	if focused {
		block.Cursor = &image.Point{X: column, Y: row - a.top}
	}
	return block
}
