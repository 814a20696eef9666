package tui

import (
	"slices"
	"time"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

const (
	noteTime        = 3 * time.Second
	maxFailureLines = 4
)

// status is what the footer says besides the keys.
type status struct {
	note    string
	warning bool // the note is no success
	notes   int  // counts notes, so that only the latest one's timer clears it
	failure string
}

func (m *Model) note(text string, warning bool) {
	s := &m.status
	s.note, s.warning = safe.Line(text), warning
	s.notes++
	shown := s.notes
	m.env.After(noteTime, func() {
		if s.notes == shown {
			s.note = ""
		}
	})
}

func (m *Model) failureLines() (lines []string) {
	t, s := m.env.Theme, m.status
	if s.failure != "" {
		lines = kit.Wrap(s.failure, m.width-4)
		if len(lines) > maxFailureLines { // the next step is at the end
			lines = append(lines[:maxFailureLines-2], "…"+lines[len(lines)-2], lines[len(lines)-1])
		}
		lines = t.Bad.Each(kit.Hang(" ✗ ", "   ", lines))
	}
	return lines
}

func (m *Model) footer() string {
	t, s := m.env.Theme, m.status
	var right string
	switch {
	case s.note != "" && s.warning:
		right = t.Warn.Render("! " + s.note)
	case s.note != "":
		right = t.Good.Render("✓ " + s.note)
	case m.modal():
	case m.questions.Len() > 0 && !m.asking():
		right = m.hint("ctrl+q", "answer")
	case m.typing():
		right = m.hint("ctrl+p", "palette")
	default:
		right = m.hint("?", "keys")
	}
	right = kit.Clip(right, m.width-3)
	return " " + kit.Spread(m.hints(m.width-4-kit.Width(right)), right, m.width-2)
}

// hints lists the keys that work now, as many as fit.
func (m *Model) hints(width int) (line string) {
	typing, taken := m.typing(), []string{""}
	for _, group := range m.groups() {
		for _, action := range group.Actions {
			key := action.Key(typing)
			if !group.Active || action.Hint == "" || action.Disabled != "" || slices.Contains(taken, key) {
				continue
			}
			taken = append(taken, key)
			longer := m.hint(key, action.Hint)
			if line != "" {
				longer = line + m.env.Theme.Border.Render(" · ") + longer
			}
			if kit.Width(longer) <= width {
				line = longer
			}
		}
	}
	return line
}

func (m *Model) hint(key, word string) string {
	return m.env.Theme.Accent.Render(key) + " " + m.env.Theme.Muted.Render(word)
}
