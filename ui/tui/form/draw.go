package form

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

const (
	// gutterWidth is the room at the left for the mark of the focus.
	gutterWidth = 2
	// maxProblemLines bounds the problem of the whole form, so that it leaves room for the fields.
	maxProblemLines = 4
)

// page is the whole form, laid out. It is kept until something changes.
type page struct {
	kit.Block
	theme *theme.Theme
	width int
	idle  bool
	// The focused field fills the lines from one up to the other; the caret or highlight is on line at.
	from, to, at int
	spots        []spot
}

// spot is a place that takes a click. A later one lies over an earlier one.
type spot struct {
	image.Rectangle
	click func(at image.Point)
}

func (p *page) click(x, y int) {
	for _, spot := range slices.Backward(p.spots) {
		if at := image.Pt(x, y); at.In(spot.Rectangle) {
			spot.click(at.Sub(spot.Min))
			return
		}
	}
}

// Draw implements [kit.View]. It returns no more lines than it needs, and at most
// height: the fields scroll, and the buttons stay.
func (f *Form) Draw(width, height int) kit.Block {
	t := f.env.Theme
	if size := image.Pt(width, height); size != f.size {
		f.size, f.page, f.reveal = size, page{}, f.reveal || f.size != image.Point{}
	}
	var foot, buttons []string
	if f.problem != "" {
		lines := kit.Clamp(kit.Wrap(safe.Text(f.problem), width-2), maxProblemLines, width-2)
		foot = t.Bad.Each(kit.Hang("✗ ", "  ", lines))
	}
	if len(f.Actions) > 0 && !f.Idle {
		buttons = f.buttons.Draw(t, width, f.Actions, 0, true)
	}
	total, room := f.measure(width), max(height-len(foot)-len(buttons), 1)
	spaced := room > 1 && (total > room || len(foot)+len(buttons) > 0)
	if spaced {
		room--
	}
	room = min(room, total)
	block := f.window(total, room)
	if spaced {
		block.Add(kit.Spread("", t.Muted.Render(beyond(f.top, total-f.top-room)), width))
	}
	block.Add(foot...)
	f.buttonsTop = len(block.Lines)
	block.Add(buttons...)
	return block
}

// measure lays the form out if need be, and returns its number of lines.
func (f *Form) measure(width int) int {
	if f.raw != nil {
		return f.raw.Layout(width - gutterWidth)
	}
	if f.page.theme != f.env.Theme || f.page.idle != f.Idle {
		f.page = page{theme: f.env.Theme, width: width, idle: f.Idle}
		painter{f, &f.page}.paint()
	}
	return len(f.page.Lines)
}

// window returns the lines in view, after scrolling to the focus if it has moved.
func (f *Form) window(total, room int) kit.Block {
	from, to, at, column := f.page.from, f.page.to, f.page.at, 0
	if f.raw != nil {
		at, column = f.raw.Position()
		from, to = at, at+1
	}
	if f.reveal && !f.Idle {
		f.top = min(max(f.top, to-room), from)
		f.top, f.reveal = max(f.top, at+1-room), false
	}
	if f.top = max(min(f.top, total-room), 0); f.raw == nil {
		return f.page.Window(f.top, room)
	}
	var block kit.Block
	gutter := f.env.Theme.Accent.Render("▌ ")
	if f.Idle {
		gutter, at = kit.Spaces(gutterWidth), -1
	}
	for row := f.top; row < f.top+room; row++ {
		block.Add(gutter + f.raw.Row(row))
	}
	if at >= f.top && at < f.top+room {
		block.Cursor = &image.Point{X: gutterWidth + column, Y: at - f.top}
	}
	return block
}

// beyond says how many lines are out of view.
func beyond(above, below int) string {
	var parts []string
	if above > 0 {
		parts = append(parts, fmt.Sprintf("↑ %d", above))
	}
	if below > 0 {
		parts = append(parts, fmt.Sprintf("↓ %d", below))
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, " ") + " more"
}
