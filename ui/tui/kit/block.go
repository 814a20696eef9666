package kit

import (
	"image"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Block is a drawing: styled lines, and the caret if a text field in it has the focus.
type Block struct {
	Lines []string
	// Cursor is where the terminal's real cursor goes, which an input method needs.
	Cursor *image.Point
}

// Lines makes a block without a cursor.
func Lines(lines ...string) Block { return Block{Lines: lines} }

// Add appends lines.
func (b *Block) Add(lines ...string) { b.Lines = append(b.Lines, lines...) }

// Append puts another block below, with its cursor.
func (b *Block) Append(below Block) {
	b.takeCursor(below, 0, len(b.Lines))
	b.Add(below.Lines...)
}

// Indent returns a copy with first before its first line and rest before the others. Both are equally wide.
func (b Block) Indent(first, rest string) Block {
	indented := Block{Lines: Hang(first, rest, append([]string(nil), b.Lines...))}
	indented.takeCursor(b, Width(first), 0)
	return indented
}

// Window returns a copy of exactly height lines, from line top on.
func (b Block) Window(top, height int) Block {
	window := Block{Lines: make([]string, max(height, 0))}
	copy(window.Lines, b.Lines[min(top, len(b.Lines)):])
	if b.Cursor != nil && b.Cursor.Y >= top && b.Cursor.Y < top+height {
		window.takeCursor(b, 0, -top)
	}
	return window
}

func (b *Block) takeCursor(from Block, x, y int) {
	if from.Cursor != nil {
		b.Cursor = &image.Point{X: from.Cursor.X + x, Y: from.Cursor.Y + y}
	}
}

// Beside joins blocks from left to right. They are equally tall, and each is a full rectangle, as a [Box] is.
func Beside(blocks ...Block) (joined Block) {
	x := 0
	for _, block := range blocks {
		if len(block.Lines) == 0 {
			continue
		}
		if joined.Lines == nil {
			joined.Lines = make([]string, len(block.Lines))
		}
		for y := range min(len(block.Lines), len(joined.Lines)) {
			joined.Lines[y] += block.Lines[y]
		}
		joined.takeCursor(block, x, 0)
		x += Width(block.Lines[0])
	}
	return joined
}

// Dimmed returns a copy in the colour of borders and without a cursor, to lie behind an overlay.
func (b Block) Dimmed(t *theme.Theme) (dimmed Block) {
	for _, line := range b.Lines { // without their colours, the half blocks of a picture would be stripes
		dimmed.Add(t.Border.Render(strings.ReplaceAll(Strip(line), "▀", "░")))
	}
	return dimmed
}

// Overlay returns a copy with a full rectangle laid over it at x, y. The cursor is that of the top.
func (b Block) Overlay(top Block, x, y int) Block {
	laid := Block{Lines: append([]string(nil), b.Lines...)}
	for i, line := range top.Lines {
		if y+i < 0 || y+i >= len(laid.Lines) {
			continue
		}
		under, end := laid.Lines[y+i], x+Width(line)
		left, right := ansi.Truncate(under, x, ""), ansi.TruncateLeft(under, end, "")
		if Width(right) > Width(under)-end && right != "" { // the edge cuts a wide character
			right = Spaces(min(1, Width(under)-end)) + ansi.TruncateLeft(under, end+1, "")
		}
		laid.Lines[y+i] = left + theme.Reset + Spaces(x-Width(left)) + line + right
	}
	laid.takeCursor(top, x, y)
	return laid
}

// The room that a [Box] takes from its content, in all.
const (
	BoxWidth  = 4
	BoxHeight = 2
)

// Divider is a line of content that a [Box] draws as a rule from side to side.
const Divider = "\x00"

// Box is the frame of a pane.
type Box struct {
	Title string
	// Caption follows the title, as a filter and a count do. Foot is at the bottom right.
	Caption, Foot string
	Focused       bool
}

// Draw frames content as a rectangle of exactly this size. It clips and pads the content.
func (b Box) Draw(t *theme.Theme, width, height int, content Block) Block {
	if width < BoxWidth || height < BoxHeight {
		return Block{}
	}
	border, title := t.Border, t.Muted.Render(b.Title)
	if b.Focused {
		border, title = t.Accent, t.Title.Render("▸ "+b.Title)
	}
	if b.Caption != "" {
		title += " " + t.Muted.Render(b.Caption)
	}
	content = content.Window(0, height-BoxHeight)
	framed := Block{Lines: make([]string, 0, height)}
	framed.takeCursor(content, BoxWidth/2, BoxHeight/2)

	title, rule := label(title, width-2)
	framed.Add(border.Render("╭") + title + border.Render(rule+"╮"))
	side := border.Render("│")
	for _, line := range content.Lines {
		if line == Divider {
			framed.Add(border.Render("├" + strings.Repeat("─", width-2) + "┤"))
		} else {
			framed.Add(side + " " + Fit(line, width-BoxWidth) + " " + side)
		}
	}
	foot, rule := label(t.Muted.Render(b.Foot), width-2)
	framed.Add(border.Render("╰"+rule) + foot + border.Render("╯"))
	return framed
}

// label sets text into an edge, and returns the rule that fills the rest.
func label(text string, width int) (_, rule string) {
	if text = Clip(text, width-2); text != "" {
		text = " " + text + " "
	}
	return text, strings.Repeat("─", width-Width(text))
}

// Placeholder fills a pane that is loading, empty or failed: a headline and the next step, centred.
func Placeholder(t *theme.Theme, width, height int, headline, next string) Block {
	lines := append(Wrap(headline, width), t.Muted.Each(Wrap(next, min(width, 56)))...)
	block := Block{Lines: make([]string, max(0, (height-len(lines))/2))}
	for _, line := range lines {
		block.Add(Spaces((width-Width(line))/2) + line)
	}
	return block
}
