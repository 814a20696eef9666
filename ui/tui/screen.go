package tui

import (
	"fmt"
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// The least size that the workbench draws itself at, and the widest that a dialog gets.
const (
	minWidth, minHeight = 60, 20
	maxDialogWidth      = 100
)

// View implements [tea.Model].
func (m *Model) View() tea.View {
	screen := m.draw()
	if !m.graphemes {
		for i, line := range screen.Lines {
			screen.Lines[i] = levelEmoji(line)
		}
	}
	view := tea.View{Content: strings.Join(screen.Lines, "\n"), AltScreen: true, ReportFocus: true, MouseMode: tea.MouseModeCellMotion}
	if m.mouseOff {
		view.MouseMode = tea.MouseModeNone
	}
	if screen.Cursor != nil {
		view.Cursor = tea.NewCursor(screen.Cursor.X, screen.Cursor.Y)
	}
	return view
}

func (m *Model) tiny() bool { return m.width < minWidth || m.height < minHeight }

func (m *Model) draw() kit.Block {
	switch {
	case m.width == 0:
		return kit.Block{}
	case m.tiny():
		notice := fmt.Sprintf("patchbay needs %dx%d, and this window is %dx%d. Enlarge it, or press ctrl+c to quit.", minWidth, minHeight, m.width, m.height)
		return kit.Lines(kit.Wrap(notice, m.width)...)
	}
	failure := m.failureLines()
	height := m.height - 2 - len(failure)
	screen := kit.Lines(m.header())
	screen.Append(m.body(height))
	screen.Add(failure...)
	screen.Add(m.footer()) // last, since the keys that are worth naming depend on the layout
	return screen
}

// body draws the view and the dialogs on it. In Chat, a question is a pane of the view.
func (m *Model) body(height int) (body kit.Block) {
	dialogs := m.dialogs
	if m.tab == kit.Chat && len(dialogs) > 0 && dialogs[0] == kit.Dialog(m.questions) {
		body, m.dialogPlace = m.chat.DrawAsking(m.width, height, m.questions.Pane, !m.questions.Ready())
		dialogs = dialogs[1:]
	} else {
		body = m.view().Draw(m.width, height).Window(0, height)
	}
	for _, dialog := range dialogs {
		framed := m.frame(dialog, height)
		width := kit.Width(framed.Lines[0])
		x, y := (m.width-width)/2, (height-len(framed.Lines))/3
		body = body.Dimmed(m.env.Theme).Overlay(framed, x, y)
		m.dialogPlace = image.Rect(x, y, x+width, y+len(framed.Lines))
	}
	m.dialogPlace = m.dialogPlace.Add(image.Pt(0, 1))
	return body
}

func (m *Model) frame(dialog kit.Dialog, height int) kit.Block {
	width := m.width
	if width > kit.SplitWidth { // a narrower margin would show only slivers of the view
		width = min(max(width-12, kit.SplitWidth), maxDialogWidth)
	}
	if dialog == kit.Dialog(m.questions) {
		return m.questions.Pane(width, height)
	}
	content := dialog.Draw(width-kit.BoxWidth, height-kit.BoxHeight)
	return kit.Box{Title: dialog.Title(), Focused: true}.Draw(m.env.Theme, width, min(len(content.Lines)+kit.BoxHeight, height), content)
}
