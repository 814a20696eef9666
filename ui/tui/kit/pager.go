package kit

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Pager scrolls through text. It renders the text when it is first drawn, and
// again only for another width or theme. The zero value is empty.
type Pager struct {
	// Follow keeps a pager that shows the end there, as the text grows.
	Follow bool

	render        func(width int) []string
	lines         []string
	theme         *theme.Theme // nil when lines are out of date
	width, height int
	top           int
	away          bool // scrolled off the end
}

// Show replaces the text, and goes to its start, or its end if the pager follows.
func (p *Pager) Show(render func(width int) []string) {
	p.render, p.theme, p.top, p.away = render, nil, 0, false
}

// Refresh has the text rendered anew, and keeps the place.
func (p *Pager) Refresh() { p.theme = nil }

// Scroll moves by some lines, and stops at the ends.
func (p *Pager) Scroll(lines int) {
	last := max(len(p.lines)-p.height, 0)
	p.top = max(min(p.top+lines, last), 0)
	p.away = p.top < last
}

// Keys returns the actions that scroll.
func (p *Pager) Keys(focused bool) Group { return Motions(focused, p.height, p.Scroll) }

// Update takes the mouse wheel.
func (p *Pager) Update(msg tea.Msg) {
	if mouse, ok := msg.(Mouse); ok {
		p.Scroll(mouse.Wheel)
	}
}

// Draw returns at most height lines.
func (p *Pager) Draw(t *theme.Theme, width, height int) Block {
	if p.render != nil && (p.theme != t || p.width != width) {
		p.lines, p.theme, p.width = p.render(width), t, width
	}
	if p.height = max(height, 0); p.Follow && !p.away {
		p.top = len(p.lines)
	}
	p.Scroll(0)
	return Block{Lines: p.lines}.Window(p.top, min(p.height, len(p.lines)))
}

// Around returns the first of so many rows out of a total, chosen so that the row at is in their middle.
func Around(at, rows, total int) int { return max(min(at-rows/2, total-rows), 0) }

// Position says which lines were last drawn, for the foot of a [Box]. It is empty if all were.
func (p *Pager) Position() string {
	if len(p.lines) <= p.height {
		return ""
	}
	return fmt.Sprintf("%d–%d of %d", p.top+1, p.top+p.height, len(p.lines))
}
