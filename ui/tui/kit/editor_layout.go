package kit

import (
	"slices"
	"strings"
)

// Layout wraps the text between words, and returns its number of rows. The last column stays free for the caret.
func (e *Editor) Layout(width int) int {
	if e.rows != nil && e.width == width {
		return len(e.rows)
	}
	e.rows, e.width = []int{0}, width
	gap, sinceGap := 0, 0 // the last place where the row may break, and the cells after it
	for at, column := 0, 0; at < len(e.text); {
		source, _, cells := glyph(e.text[at:])
		if width > 0 && column > 0 && cells > 0 && column+cells >= width {
			if cells > 1 || sinceGap == column {
				gap, sinceGap = at, 0
			}
			e.rows, column = append(e.rows, gap), sinceGap
		}
		at, column, sinceGap = at+len(source), column+cells, sinceGap+cells
		if source == "\n" {
			e.rows, column = append(e.rows, at), 0
		}
		if source == " " || source == "\n" || cells > 1 {
			gap, sinceGap = at, 0
		}
	}
	return len(e.rows)
}

// span returns the bytes of a row.
func (e *Editor) span(row int) (from, to int) {
	if row+1 < len(e.rows) {
		return e.rows[row], e.rows[row+1]
	}
	return e.rows[row], len(e.text)
}

// Row returns one laid-out row, inert.
func (e *Editor) Row(row int) string {
	from, to := e.span(row)
	return shown(e.text[from:to])
}

// shown is the inert form of text, without its line feeds.
func shown(text string) string {
	var line strings.Builder
	for text != "" {
		source, inert, _ := glyph(text)
		line.WriteString(inert)
		text = text[len(source):]
	}
	return line.String()
}

// Position returns where the caret is in the laid-out text.
func (e *Editor) Position() (row, column int) {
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

// MoveRows moves the caret up or down, and reports false if it is already in the last row that way.
func (e *Editor) MoveRows(by int) bool {
	count := e.Layout(e.width)
	row, column := e.Position()
	target := min(max(row+by, 0), count-1)
	if target != row {
		e.Place(target, column)
	}
	return target != row
}

// Place puts the caret as near as it can to a cell of the laid-out text, if that has the row.
func (e *Editor) Place(row, column int) {
	if row < 0 || row >= e.Layout(e.width) {
		return
	}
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
