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

// drawWelcome shows only the logo while a question has the keys, since its advice would then answer that.
func (v *View) drawWelcome(width, height int, takesKeys, focused bool) kit.Block {
	t, inner := v.env.Theme, min(width-2, 52)
	block := kit.Lines(
		t.Accent.Render(" ●──╮  ")+t.Border.Render("●")+"  "+t.Title.Render("patchbay"),
		t.Border.Render(" ●")+t.Accent.Render("  ╰──●")+"  "+t.Muted.Render("A workbench for MCP servers"), "")
	if v.welcomeTop = 0; takesKeys {
		block.Add(v.advice(inner)...)
		v.welcomeTop = len(block.Lines)
		block.Append(v.drawFirstSteps(inner, focused))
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

func (v *View) advice(width int) (lines []string) {
	if v.config.Hint != "" {
		lines = append(kit.Hang(" ", " ", kit.Wrap(v.config.Hint, width-1)), "")
	}
	if chosen := v.env.State.Model; chosen.Problem != "" && chosen.Ref != "" {
		lines = append(lines, v.env.Theme.Warn.Each(kit.Hang(" ! ", "   ", kit.Wrap(safe.Text(chosen.Problem), width-3)))...)
		lines = append(lines, "")
	}
	return lines
}

func (v *View) drawFirstSteps(width int, focused bool) kit.Block {
	t, keys := v.env.Theme, ""
	switch {
	case !focused:
	case v.reading:
		keys = "enter takes the step, esc returns to the composer"
	case v.composer.empty():
		keys = "tab picks a step, ? lists the keys"
	default:
		keys = "tab picks a step, ctrl+p finds anything"
	}
	block := v.welcome.Draw(t, width, len(v.welcome.Shown()), focused && v.reading)
	block.Add("", " "+t.Muted.Render(keys))
	return block
}

func (v *View) clickWelcome(row int) {
	if steps := v.welcome.Shown(); row >= v.welcomeTop && row-v.welcomeTop < len(steps) {
		steps[row-v.welcomeTop].Pick()
	}
}
