package markdown

import (
	"slices"
	"strings"

	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

const (
	columnGap = 2
	// leastColumn is the narrowest that a column is squeezed to.
	leastColumn = 8
)

func (r renderer) table(table *gfm.Table, width int) (lines []string) {
	widths := make([]int, len(table.Alignments))
	var rows [][]string
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		cells := make([]string, len(widths))
		for i, cell := 0, row.FirstChild(); cell != nil && i < len(cells); i, cell = i+1, cell.NextSibling() {
			if cells[i] = strings.ReplaceAll(r.inline(cell), "\t", " "); rows == nil {
				cells[i] = r.theme.Strong.Render(cells[i])
			}
			for line := range strings.SplitSeq(cells[i], "\n") {
				widths[i] = min(max(widths[i], kit.Width(line), 1), width)
			}
		}
		rows = append(rows, cells)
	}
	if !squeeze(widths, width-columnGap*(len(widths)-1)) {
		return r.records(rows, width)
	}
	rules := make([]string, len(widths))
	for i, w := range widths {
		rules[i] = r.theme.Border.Render(strings.Repeat("─", w))
	}
	for _, cells := range slices.Insert(rows, 1, rules) {
		lines = append(lines, tableRow(cells, widths, table.Alignments)...)
	}
	return lines
}

// squeeze narrows the widest columns until all fit, and reports whether they can.
func squeeze(widths []int, room int) bool {
	for _, width := range widths {
		room -= width
	}
	for ; room < 0; room++ {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= leastColumn {
			return false
		}
		widths[widest]--
	}
	return true
}

func tableRow(cells []string, widths []int, alignments []gfm.Alignment) []string {
	wrapped, height := make([][]string, len(cells)), 0
	for i, cell := range cells {
		wrapped[i] = kit.Wrap(cell, widths[i])
		height = max(height, len(wrapped[i]))
	}
	lines := make([]string, height)
	for y := range lines {
		for i, cell := range wrapped {
			text := ""
			if y < len(cell) {
				text = cell[y]
			}
			lines[y] += align(text, widths[i], alignments[i]) + kit.Spaces(columnGap)
		}
		lines[y] = strings.TrimRight(lines[y], " ")
	}
	return lines
}

func align(text string, width int, alignment gfm.Alignment) string {
	switch spare := width - kit.Width(text); alignment {
	case gfm.AlignRight:
		text = kit.Spaces(spare) + text
	case gfm.AlignCenter:
		text = kit.Spaces(spare/2) + text
	}
	return kit.Fit(text, width)
}

// records draws a table that is too wide for columns, with a line for each cell.
func (r renderer) records(rows [][]string, width int) (lines []string) {
	if len(rows) == 1 {
		return kit.Wrap(strings.Join(rows[0], ", "), width)
	}
	for _, cells := range rows[1:] {
		var record []string
		for i, cell := range cells {
			record = append(record, kit.Wrap(rows[0][i]+": "+cell, width)...)
		}
		lines = stack(lines, record, true)
	}
	return lines
}
