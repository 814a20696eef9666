package chat

import (
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

const (
	// recentNotices is how many notices the pane lists while it is not being read.
	recentNotices = 30
	// callLines is what one call takes, with its progress.
	callLines = 2
)

// activity is the pane of what runs now, above the warnings and news, the latest first.
type activity struct {
	env     *kit.Env
	notices kit.Pager
	// whole is true while it has the focus, and shows every notice with its detail.
	whole  bool
	unseen int // warnings since it was last in view
}

func (a *activity) init(env *kit.Env) {
	a.env = env
	a.notices.Show(a.render)
}

func (a *activity) keys(focused bool) []kit.Group {
	return []kit.Group{a.notices.Keys(focused), {Title: "Activity pane", Active: focused, Actions: []kit.Action{
		kit.Do("y", "Copy the warnings and news", "copy", a.copy).Unless(len(a.env.State.Notices) == 0, "there are none"),
	}}}
}

func (a *activity) copy() {
	var text strings.Builder
	for _, notice := range a.env.State.Notices {
		text.WriteString(notice.Text + "\n")
	}
	a.env.Copy("the activity", text.String())
}

func (a *activity) render(width int) (lines []string) {
	t, notices := a.env.Theme, a.env.State.Notices
	if !a.whole {
		notices = notices[max(0, len(notices)-recentNotices):]
	}
	for _, notice := range slices.Backward(notices) {
		head := t.Muted.Render(a.env.Local(notice.Time).Format("15:04"))
		if notice.Warning != nil {
			head += " " + t.Severity(model.SeverityWarning).String()
		}
		lines = append(append(lines, head), kit.Wrap(safe.Text(notice.Text), width)...)
		if notice.Warning != nil && a.whole {
			lines = append(lines, kit.Diff(t, plain.Diff(notice.Warning.Detail), width)...)
		}
		lines = append(lines, "")
	}
	return lines[:max(len(lines)-1, 0)]
}

// running draws no more than fits in height.
func (a *activity) running(width, height int) []string {
	t, state := a.env.Theme, a.env.State
	lines := runningSteps(t, state.Pipeline, width-2, max(height-callLines-1, 1))
	for _, item := range state.Active[:min(len(state.Active), height)] {
		lines = append(lines, callTitle(a.env, item, width))
		if report := item.Call.Progress; report != nil {
			lines = append(lines, "  "+progress(t, *report, width-2))
		}
	}
	return lines[:min(len(lines), height)]
}

// runningSteps draws up to count steps around the one that runs, if one does.
func runningSteps(t *theme.Theme, run *model.Item, width, count int) []string {
	if run == nil {
		return nil
	}
	at := slices.IndexFunc(run.Steps, func(s model.Step) bool { return s.Status == model.StepRunning })
	if at < 0 {
		return nil
	}
	from := max(min(at-count/2, len(run.Steps)-count), 0)
	return pipelineRun(t, &model.Item{Text: run.Text, Steps: run.Steps[from:min(from+count, len(run.Steps))]}, false, width)
}

func (a *activity) draw(width, height int, focused bool) kit.Block {
	t, inner, room := a.env.Theme, width-kit.BoxWidth, height-kit.BoxHeight
	if a.unseen = 0; a.whole != focused {
		a.whole = focused
		a.notices.Show(a.render)
	}
	var content kit.Block
	if running := a.running(inner, max(room*2/3, 0)); len(running) > 0 {
		content.Add(running...)
		content.Add(kit.Divider)
	}
	content.Append(a.notices.Draw(t, inner, room-len(content.Lines)))
	if len(content.Lines) == 0 {
		content = kit.Placeholder(t, inner, room, "All quiet", "Progress, warnings and\nchanges show here")
	}
	return kit.Box{Title: "Activity", Foot: a.notices.Position(), Focused: focused}.Draw(t, width, height, content)
}
