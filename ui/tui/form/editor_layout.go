package form

import (
	"slices"
	"strings"
)

// layout wraps the text and returns its number of rows. The last column stays free for the caret.
func (e *editor) layout(width int) int {
	if e.rows != nil && e.width == width {
		return len(e.rows)
	}
	e.rows, e.width = []int{0}, width
	for at, column := 0, 0; at < len(e.text); {
		source, _, cells := glyph(e.text[at:])
		if width > 0 && column > 0 && cells > 0 && column+cells >= width {
			e.rows, column = append(e.rows, at), 0
		}
		at, column = at+len(source), column+cells
		if source == "\n" {
			e.rows, column = append(e.rows, at), 0
		}
	}
	return len(e.rows)
}

// span returns the bytes of a row.
func (e *editor) span(row int) (from, to int) {
	if row+1 < len(e.rows) {
		return e.rows[row], e.rows[row+1]
	}
	return e.rows[row], len(e.text)
}

// row returns one laid-out row, inert.
func (e *editor) row(row int) string {
	var line strings.Builder
	for at, end := e.span(row); at < end; {
		source, shown, _ := glyph(e.text[at:end])
		line.WriteString(shown)
		at += len(source)
	}
	return line.String()
}

// position returns where the caret is in the laid-out text.
func (e *editor) position() (row, column int) {
	row, atStart := slices.BinarySearch(e.rows, e.caret)
	if !atStart {
		row--
	}
	for at := e.rows[row]; at < e.caret; {
		source, _, cells := glyph(e.text[at:])
		at, column = at+len(source), column+cells
	}
	return row, column
}

// moveRows moves the caret up or down, and reports false if it is already in the last row that way.
func (e *editor) moveRows(by int) bool {
	count := e.layout(e.width)
	row, column := e.position()
	target := min(max(row+by, 0), count-1)
	if target != row {
		e.place(target, column)
	}
	return target != row
}

// place puts the caret as near as it can to a cell of the laid-out text.
func (e *editor) place(row, column int) {
	at, end := e.span(row)
	for at < end {
		source, _, cells := glyph(e.text[at:])
		if column -= cells; column < 0 || at+len(source) == end && row+1 < len(e.rows) {
			break
		}
		at += len(source)
	}
	e.caret = at
}
