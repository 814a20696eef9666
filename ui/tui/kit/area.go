package kit

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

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
