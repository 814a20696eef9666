package tui

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// header gives up the folder, the product's name, the tabs' names and then the
// end of the model's name, as the screen narrows.
func (m *Model) header() string {
	t := m.env.Theme
	name, facts := m.modelName(), m.facts()
	brand, left := " "+t.Title.Render("patchbay"), ""
	right := m.tabs(true)
	for _, left = range []string{brand + "  " + t.Muted.Render(m.folder()) + "  ", brand + "  ", " "} {
		if kit.Width(left+name+facts+right) < m.width {
			return kit.Spread(left+name+facts, right, m.width)
		}
	}
	right = m.tabs(false)
	name = kit.Clip(name, max(m.width-1-kit.Width(left+facts+right), 8))
	return kit.Spread(left+name+facts, right, m.width)
}

func (m *Model) folder() string {
	workspace := m.env.Workspace
	folder := workspace.Root
	if below, err := filepath.Rel(workspace.Env.Get("HOME"), folder); err == nil && filepath.IsLocal(below) {
		folder = filepath.Join("~", below)
	}
	return safe.Line(folder)
}

func (m *Model) modelName() string {
	t, chosen := m.env.Theme, m.env.State.Model
	name := safe.Line(chosen.Ref)
	switch {
	case name == "":
		return t.Warn.Render("no model")
	case chosen.Problem != "":
		return t.Warn.Render("! " + name)
	case chosen.Scripted && !strings.Contains(name, "script"):
		return name + t.Muted.Render(" (scripted)")
	}
	return name
}

func (m *Model) facts() string {
	t, state := m.env.Theme, m.env.State
	dot, mode := t.Muted.Render(" · "), t.Muted
	if state.Mode == model.ModeBypass {
		mode = t.Warn
	}
	facts := dot + mode.Render(string(state.Mode))
	if used := state.Usage.Total(); used > 0 {
		facts += dot + t.Muted.Render(kit.Amount(used)+" tokens")
	}
	if window := state.Model.ContextWindow; window > 0 && state.Context*2 >= window {
		facts += dot + t.Warn.Render(fmt.Sprintf("%d%% full", 100*state.Context/window))
	}
	return facts
}

// tabs draws the count of questions and the views, and notes where each lies.
func (m *Model) tabs(named bool) (tabs string) {
	t := m.env.Theme
	m.tabEdges[kit.Tabs] = m.width
	for tab := kit.Tab(kit.Tabs - 1); tab >= 0; tab-- {
		label := fmt.Sprintf(" %d %s ", tab+1, tab)
		switch {
		case tab == m.tab:
			label = t.Chip.Render(label)
		case named:
			label = t.Muted.Render(label)
		default:
			label = t.Muted.Render(label[:3])
		}
		tabs = label + tabs
		m.tabEdges[tab] = m.width - kit.Width(tabs)
	}
	switch waiting := m.questions.Len(); {
	case waiting > 0 && named:
		return t.Alert.Render(" "+kit.Count(waiting, "question")+" ") + " " + tabs
	case waiting > 0:
		return t.Alert.Render(fmt.Sprintf(" ? %d ", waiting)) + tabs
	}
	return tabs
}
