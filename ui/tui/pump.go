package tui

import (
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/chat"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// activityPause is the least time between two readings of the host's rings.
const activityPause = 50 * time.Millisecond

// receive folds a batch, and only then asks for the next, so batches keep their order
// and grow by themselves when drawing falls behind.
func (m *Model) receive(records kit.Records) {
	for _, record := range records {
		m.env.State.Apply(record)
		m.announce(record.Event)
	}
	for _, view := range m.views {
		if view != nil {
			view.Update(records)
		}
	}
	for _, dialog := range slices.Clone(m.dialogs) {
		dialog.Update(records)
	}
	m.questions.Sync()
	m.do(func() tea.Msg {
		if next, err := m.reader.Next(m.env.Context); err == nil {
			return kit.Records(next)
		}
		return nil
	})
}

// announce tells the user of what they might not see.
func (m *Model) announce(event model.Event) {
	switch e := event.(type) {
	case model.Warning:
		if e.Code == "action_failed" {
			m.env.Fail(errors.New(e.Message))
		} else if m.tab != kit.Chat || !m.chat.ShowsActivity() {
			m.note(e.Message, true)
		}
	case model.Question:
		if m.unfocused {
			m.do(tea.Raw(ansi.Notify("patchbay: a question is waiting. "+safe.Line(e.Server)) + "\a"))
		}
	}
}

func (m *Model) watchActivity() {
	m.env.Go(func() func() {
		select {
		case <-m.config.Activity:
		case <-m.env.Context.Done():
			return func() {}
		}
		return func() {
			m.view().Update(kit.Activity{})
			m.env.After(activityPause, m.watchActivity)
		}
	})
}

// animate keeps frames coming while something is under way, and lets them stop otherwise.
func (m *Model) animate() {
	state := m.env.State
	if m.animating || !state.Busy && len(state.Active) == 0 || len(state.Questions) > 0 {
		return
	}
	m.animating = true
	m.env.After(chat.Beat, func() { m.animating = false })
}
