package kit

import (
	"image"

	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Buttons draws actions as a row of buttons that the mouse can press. The zero value is ready to use.
type Buttons struct {
	places []image.Rectangle
	runs   []func()
}

// Draw shows each action that has a hint and can run, with its key, on as many
// lines as they need. The action at index marked stands out; -1 marks none.
func (b *Buttons) Draw(t *theme.Theme, width int, actions []Action, marked int, typing bool) []string {
	b.places, b.runs = nil, nil
	lines, x := []string{""}, 0
	for i, action := range actions {
		if action.Hint == "" || action.Disabled != "" {
			continue
		}
		key := action.Key(typing)
		button := " " + t.Title.Render(key) + " " + action.Hint + " "
		if i == marked {
			button = t.Chip.Render(" " + key + " " + action.Hint + " ")
		}
		if x > 0 && x+Width(button) > width {
			lines, x = append(lines, ""), 0
		}
		y := len(lines) - 1
		b.places, b.runs = append(b.places, image.Rect(x, y, x+Width(button), y+1)), append(b.runs, action.Run)
		lines[y] += button + " "
		x += Width(button) + 1
	}
	for y, line := range lines {
		lines[y] = line[:max(len(line)-1, 0)]
	}
	return lines
}

// Press runs the button under a click, which is in the coordinates of the buttons' lines.
func (b *Buttons) Press(mouse Mouse) {
	for i, place := range b.places {
		if mouse.Wheel == 0 && image.Pt(mouse.X, mouse.Y).In(place) {
			b.runs[i]()
			return
		}
	}
}
