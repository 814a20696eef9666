package chat

import (
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// firstSteps lists what an empty conversation offers: first whatever is still to be set up.
func (v *View) firstSteps() (steps []kit.Option) {
	state := v.env.State
	if !v.transcript.empty() {
		return nil
	}
	step := func(label, detail string, pick func()) {
		steps = append(steps, kit.Option{Label: label, Detail: detail, Pick: pick})
	}
	if len(state.Servers) == 0 {
		step("Add a server", "a command or a URL", func() { v.env.Jump(kit.AddServer{}) })
		step("Import servers", "from your other hosts", func() { v.env.Jump(kit.ImportServers{}) })
	}
	if state.Model.Problem != "" {
		step("Choose a model", "only Chat needs one", func() { v.compose(); v.pickModel() })
	}
	if len(state.Servers) > 0 {
		step("Browse the catalogue", "run any tool by hand", func() { v.compose(); v.env.Jump(kit.Catalog) })
	}
	if v.config.Hint == "" {
		step("Resume a conversation", "", func() { v.compose(); v.pickConversation() })
	}
	return steps
}

func (v *View) welcomeKeys(active bool) kit.Group {
	step, _ := v.welcome.Selected()
	return kit.Group{Title: "Empty conversation", Active: active, Actions: []kit.Action{kit.Do("enter", "Take this step", "go", step.Pick)}}
}

func (v *View) welcomeRow(step kit.Option, width int) string {
	t := v.env.Theme
	return kit.Clip(t.Accent.Render("→ ")+kit.Fit(step.Label, 23)+t.Muted.Render(step.Detail), width)
}

func (v *View) drawWelcome(width, height int, focused bool) kit.Block {
	t, state := v.env.Theme, v.env.State
	inner := min(width-2, 52)
	block := kit.Lines(
		t.Accent.Render(" ●──╮  ")+t.Border.Render("●")+"  "+t.Title.Render("patchbay"),
		t.Border.Render(" ●")+t.Accent.Render("  ╰──●")+"  "+t.Muted.Render("A workbench for MCP servers"), "")
	if v.config.Hint != "" {
		block.Add(kit.Hang(" ", " ", kit.Wrap(v.config.Hint, inner-1))...)
		block.Add("")
	}
	if problem := state.Model.Problem; problem != "" && state.Model.Ref != "" {
		block.Add(t.Warn.Each(kit.Hang(" ! ", "   ", kit.Wrap(safe.Text(problem), inner-3)))...)
		block.Add("")
	}
	v.welcomeTop = len(block.Lines)
	switch {
	case focused && v.reading:
		block.Append(v.welcome.Draw(t, inner, len(v.welcome.Shown()), true))
		block.Add("", " "+t.Muted.Render("enter takes the step, esc returns to the composer"))
	default:
		for _, step := range v.welcome.Shown() {
			block.Add(" " + v.welcomeRow(step, inner-1))
		}
		if block.Add("", ""); focused {
			block.Lines[len(block.Lines)-1] = " " + t.Muted.Render("tab picks a step, ? lists the keys")
		}
	}
	if len(block.Lines) > height {
		block, v.welcomeTop = block.Window(v.welcomeTop, height), 0
	}
	margin, above := kit.Spaces((width-inner)/2), (height-len(block.Lines))/2
	v.welcomeTop += above
	centred := kit.Lines(make([]string, above)...)
	centred.Append(block.Indent(margin, margin))
	return centred
}

func (v *View) clickWelcome(row int) {
	if steps := v.welcome.Shown(); row >= v.welcomeTop && row-v.welcomeTop < len(steps) {
		steps[row-v.welcomeTop].Pick()
	}
}
