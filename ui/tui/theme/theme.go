// Package theme assigns colours to the roles that text plays in the workbench,
// and gives every state a symbol and a word, so that colour is never the only sign.
package theme

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// Reset ends every style.
const Reset = "\x1b[m"

// Style is a look, compiled to its escape sequence so that using it costs one
// concatenation. The zero value leaves text as it is.
type Style string

// Render styles one line of text. Styles nest: the outer one resumes after an inner one.
func (s Style) Render(text string) string {
	if s == "" || text == "" {
		return text
	}
	return string(s) + strings.ReplaceAll(text, Reset, Reset+string(s)) + Reset
}

// Each styles every line in place, and returns the lines.
func (s Style) Each(lines []string) []string {
	for i, line := range lines {
		lines[i] = s.Render(line)
	}
	return lines
}

// Theme never changes once it is made, so its address serves as a cache key.
type Theme struct {
	// Pictures is true if there are enough colours to preview an image.
	Pictures bool

	Strong, Emphasis, Struck Style
	Muted                    Style // secondary text
	Border                   Style // rules, and the frames of panes without focus
	Accent                   Style // focus, keys, and things in motion
	Title                    Style // headings
	Link                     Style
	Good, Warn, Bad          Style
	Selected                 Style // the row under the cursor
	Chip                     Style // the open tab, the default button
	Alert                    Style // a chip that asks for attention
	Match                    Style // what a search found

	Code, Keyword, Name, Text, Number, Comment Style // inline code, then syntax
}

// palette has pure greys, since tinted ones turn garish on a terminal of 256 colours.
type palette struct {
	muted, border, accent, good, warn, bad, violet, teal, selected, onChip string
}

// Dark is for a dark background.
func Dark() *Theme {
	return rich(palette{"#949494", "#4e4e4e", "#7aa7ff", "#8fd18a", "#e8bb6b", "#f47f8a", "#c9a2f5", "#6fd0cf", "#303030", "#121212"})
}

// Light is for a light background.
func Light() *Theme {
	return rich(palette{"#626262", "#bcbcbc", "#2256c9", "#1c7733", "#8f5d00", "#af0000", "#7a3bc0", "#0a7276", "#e4e4e4", "#ffffff"})
}

// Basic uses the terminal's own sixteen colours, on any background.
func Basic() *Theme {
	t := Plain()
	t.paint(palette{accent: "4", good: "2", warn: "3", bad: "1", violet: "5", teal: "6"})
	return t
}

// Plain has no colour. It is for NO_COLOR.
func Plain() *Theme {
	s := lipgloss.NewStyle()
	bold, faint, reverse := compile(s.Bold(true)), compile(s.Faint(true)), compile(s.Reverse(true))
	return &Theme{
		Strong: bold, Emphasis: compile(s.Italic(true)), Struck: compile(s.Strikethrough(true)),
		Muted: faint, Border: faint, Accent: bold, Title: bold, Link: compile(s.Underline(true)), Bad: bold,
		Selected: bold, Chip: reverse, Alert: reverse + bold, Match: reverse, Keyword: bold, Comment: faint,
	}
}

func rich(p palette) *Theme {
	t := Plain()
	t.paint(p)
	t.Pictures = true
	t.Muted, t.Border, t.Comment = foreground(p.muted), foreground(p.border), foreground(p.muted)
	t.Selected = background(p.selected)
	t.Chip = background(p.accent) + foreground(p.onChip) + t.Strong
	t.Match = background("#f0c674") + foreground("#121212")
	t.Alert = t.Match + t.Strong
	return t
}

func (t *Theme) paint(p palette) {
	t.Accent, t.Good, t.Warn, t.Bad = foreground(p.accent), foreground(p.good), foreground(p.warn), foreground(p.bad)
	t.Title, t.Link = t.Accent+t.Strong, t.Accent+t.Link
	t.Code, t.Keyword, t.Name, t.Text, t.Number = foreground(p.teal), foreground(p.violet), t.Accent, t.Good, t.Warn
}

func foreground(colour string) Style {
	return compile(lipgloss.NewStyle().Foreground(lipgloss.Color(colour)))
}

func background(colour string) Style {
	return compile(lipgloss.NewStyle().Background(lipgloss.Color(colour)))
}

func compile(style lipgloss.Style) Style {
	sequence, _, _ := strings.Cut(style.Render("x"), "x")
	return Style(sequence)
}
