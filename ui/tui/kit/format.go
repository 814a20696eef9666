package kit

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Strip removes the styles from text.
func Strip(text string) string { return ansi.Strip(text) }

// Duration words a duration in few cells. Views reach it through [Env.Took].
func Duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Truncate(100*time.Millisecond).Seconds())
	}
	return fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60)
}

// Bytes words a size, such as "1.5 kB".
func Bytes(n int) string { return scaled(n, " B", " kB", " MB", " GB") }

// Amount words a large number, such as "12k".
func Amount(n int) string { return scaled(n, "", "k", "M", "G") }

func scaled(n int, units ...string) string {
	value := float64(n)
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	if value >= 9.95 {
		return fmt.Sprintf("%.0f%s", value, units[0])
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + units[0]
}

// Count words a number of things whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Bar draws a share from 0 to 1 in width cells.
func Bar(t *theme.Theme, share float64, width int) string {
	width = max(width, 0)
	full := min(max(int(min(share, 1)*float64(width)), 0), width)
	return t.Accent.Render(strings.Repeat("█", full)) + t.Border.Render(strings.Repeat("░", width-full))
}

// Field lays out a labelled value, which wraps beside its label.
func Field(t *theme.Theme, label, value string, labelWidth, width int) []string {
	return Hang(t.Muted.Render(Fit(label, labelWidth)), Spaces(labelWidth), Wrap(value, width-labelWidth))
}

// LabelWidth is the width of the labels about a server and in a question, as in its plain review.
const LabelWidth = 11

// Exact lays out a labelled value without dropping a space of it.
func Exact(t *theme.Theme, label, value string, width int) []string {
	return Hang(t.Muted.Render(Fit(label, LabelWidth)), Spaces(LabelWidth), Break(value, width-LabelWidth))
}

// Arguments puts the members of a JSON object on one inert line, as name=value.
func Arguments(t *theme.Theme, object json.RawMessage, width int) string {
	var pairs []string
	for _, member := range schema.ParseMembers(object) {
		pairs = append(pairs, safe.Line(member.Name)+"="+safe.Line(safe.Clip(string(member.Value), 2*width)))
	}
	return t.Muted.Render(Clip(strings.Join(pairs, "  "), width))
}

// Diff colours a unified diff that is already inert.
func Diff(t *theme.Theme, diff string, width int) (lines []string) {
	styles := map[byte]theme.Style{'+': t.Good, '-': t.Bad, '@': t.Muted}
	for line := range strings.Lines(diff) {
		lines = append(lines, styles[line[0]].Each(Break(strings.TrimSuffix(line, "\n"), width))...)
	}
	return lines
}
