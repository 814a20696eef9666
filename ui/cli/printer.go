// Package cli writes the output of the subcommands, and asks their questions line by line.
package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

// Printer writes data to Out, as text or as JSON, and remarks to Err.
type Printer struct {
	Out, Err io.Writer
	JSON     bool
	// Width is that of the terminal at Out. If it is zero, no line is shortened.
	Width int
}

// Say tells the user what was done. With JSON, that goes to Err.
func (p Printer) Say(format string, args ...any) error {
	out := p.Out
	if p.JSON {
		out = p.Err
	}
	_, err := fmt.Fprintln(out, safe.Text(fmt.Sprintf(format, args...)))
	return err
}

// Done reports a change: in words, or as JSON by what came of it.
func Done[T any](p Printer, outcome T, format string, args ...any) error {
	if p.JSON {
		return writeJSON(p, outcome)
	}
	return p.Say(format, args...)
}

// Bytes writes data untouched, for a user who has asked for that.
func (p Printer) Bytes(data []byte) error {
	_, err := p.Out.Write(data)
	return err
}

// Text writes a document as it is; it must be inert already.
func (p Printer) Text(text string) error {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(p.Out, text)
	return err
}

func writeJSON[T any](p Printer, value T) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return p.Text(plain.JSON(json.RawMessage(encoded.String())))
}

// list writes items as a JSON array or as a table. For no items, it remarks on that instead.
func list[T any](p Printer, items []T, empty string, row func(T) []string) error {
	if p.JSON {
		return writeJSON(p, append([]T{}, items...))
	}
	if len(items) == 0 {
		fmt.Fprintln(p.Err, empty)
		return nil
	}
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return p.table(rows)
}

func (p Printer) table(rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if row[i] = safe.Line(cell); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		var line string
		for i, cell := range row[:len(row)-1] {
			if widths[i] > 0 {
				line += cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2)
			}
		}
		// Only the last column gives way, and only on a terminal.
		last := row[len(row)-1]
		if p.Width > 0 {
			last = ansi.Truncate(last, max(p.Width-ansi.StringWidth(line), minLastColumn), "…")
		}
		table.WriteString(strings.TrimRight(line+last, " ") + "\n")
	}
	return p.Text(table.String())
}

const minLastColumn = 24

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// Warn writes a warning.
func (p Printer) Warn(format string, args ...any) {
	fmt.Fprintln(p.Err, "warning: "+safe.Line(fmt.Sprintf(format, args...)))
}
