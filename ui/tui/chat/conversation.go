package chat

import (
	"fmt"
	"strings"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// Beat is the time between two frames of the spinner.
const Beat = 125 * time.Millisecond

const maxQueueLines = 3

// turn is what the view knows of the running turn, beyond the state.
type turn struct {
	began time.Time
	// escaped is true between the first esc and the second, which cancels.
	escaped bool
	// pipeline is the run that the latest turn made, if it did.
	pipeline *model.Item
}

func (t *turn) follow(env *kit.Env, event model.Event) {
	switch event.(type) {
	case model.TurnStarted, model.Opened:
		*t = turn{began: env.Now()}
	case model.Step:
		t.pipeline = env.State.Pipeline
	}
}

// conversation draws the centre pane: the transcript, what the turn is doing, and the composer.
func (v *View) conversation(width, height int, focusable, withComposer bool) kit.Block {
	t, inner, room := v.env.Theme, width-kit.BoxWidth, height-kit.BoxHeight
	focused := focusable && v.panes.Focus == conversationPane
	var below kit.Block
	if run := v.turn.pipeline; run != nil && !v.docked {
		below.Add(stepsInALine(t, run, inner-1))
	}
	if focusable {
		below.Add(v.status(inner - 1)...)
	}
	if len(below.Lines) > 0 {
		below.Lines = append([]string{""}, kit.Hang(" ", " ", below.Lines)...)
	}
	statusLines := len(below.Lines)
	if withComposer {
		below.Add(kit.Divider)
		if v.search.open() && v.inTranscript() {
			below.Append(v.search.draw(t, inner))
		} else {
			below.Append(v.composer.draw(inner, max(room/3, 1), v.composing()))
		}
	}
	v.transcriptHeight = max(room-len(below.Lines), 0)
	v.composerTop = v.transcriptHeight + statusLines + 1
	var content kit.Block
	switch {
	case v.transcript.empty() && v.env.State.Busy:
	case v.transcript.empty():
		content = v.drawWelcome(inner, v.transcriptHeight, focusable, focused)
	default:
		content = v.transcript.draw(inner, v.transcriptHeight, focused && v.reading, v.search.query())
	}
	content = content.Window(0, v.transcriptHeight)
	if focused && v.composing() {
		menu := v.composer.menu.draw(inner, v.transcriptHeight)
		copy(content.Lines[v.transcriptHeight-len(menu):], menu)
	}
	content.Append(below)
	return kit.Box{Title: "Conversation", Foot: v.foot(focusable), Focused: focused}.Draw(t, width, height, content)
}

func (v *View) foot(takesKeys bool) string {
	var parts []string
	if !v.transcript.following {
		parts = append(parts, "↓ more below")
	}
	if n := v.activity.unseen; n > 0 && !v.showsActivity && takesKeys {
		parts = append(parts, v.env.Theme.Warn.Render("! "+kit.Count(n, "warning")+", ctrl+l shows"))
	}
	return strings.Join(parts, " · ")
}

// status says what the turn is doing, and lists the messages that wait for it.
func (v *View) status(width int) (lines []string) {
	t, state := v.env.Theme, v.env.State
	if !state.Busy {
		return nil
	}
	const frames = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	elapsed := v.env.Now().Sub(v.turn.began)
	spinner := string([]rune(frames)[int(max(elapsed, 0)/Beat)%len([]rune(frames))])
	doing, key := "Working", "esc esc cancels"
	switch {
	case v.turn.escaped:
		key = t.Warn.Render("esc again cancels")
	case len(state.Questions) > 0:
		spinner, doing, key = "?", "A question is waiting", "ctrl+q answers"
	case len(state.Waiting) > 0:
		doing, key = "Waiting for "+safe.Line(strings.Join(state.Waiting, ", ")), "ctrl+g goes on"
	}
	if elapsed >= time.Second && len(state.Questions) == 0 {
		key = fmt.Sprintf("%d s · %s", int(elapsed.Seconds()), key)
	}
	lines = append(lines, kit.Spread(t.Accent.Render(spinner+" "+doing), t.Muted.Render(key), width))
	for i, text := range state.Queue {
		if rest := len(state.Queue) - i; i == maxQueueLines-1 && rest > 1 {
			return append(lines, t.Muted.Render(fmt.Sprintf("  and %d more queued", rest)))
		}
		lines = append(lines, kit.Spread(t.Muted.Render("↳ ")+safe.Line(safe.Clip(text, width)), t.Muted.Render("queued"), width))
	}
	return lines
}
