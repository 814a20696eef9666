package chat

import (
	"image"

	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// The widths of the panes at the sides.
const (
	minServersWidth, maxServersWidth = 26, 34
	maxActivityWidth                 = 48
)

// Draw implements [kit.View].
func (v *View) Draw(width, height int) kit.Block {
	return v.columns(width, height, v.panes.Focus, func(_, width int) kit.Block { return v.conversation(width, height, true, true) })
}

// DrawAsking is Draw with a question's pane under the conversation, and also
// returns where that lies. The composer stays in view while the user may be typing on.
func (v *View) DrawAsking(width, height int, pane func(width, height int) kit.Block, typingOn bool) (_ kit.Block, place image.Rectangle) {
	block := v.columns(width, height, conversationPane, func(x, width int) (column kit.Block) {
		question := pane(width, height)
		above := height - len(question.Lines)
		place = image.Rect(x, above, x+width, height)
		column = v.conversation(width, above, false, typingOn && v.HasDraft())
		column.Append(question)
		return column
	})
	return block, place
}

// columns draws the panes. Where Activity has no room, it lies over the conversation while it has the focus.
func (v *View) columns(width, height, focus int, centre func(x, width int) kit.Block) kit.Block {
	left, right := min(max(width/5, minServersWidth), maxServersWidth), 0
	roomy := width >= kit.WideWidth && height >= kit.WideHeight-2
	if roomy {
		right = min(width/4, maxActivityWidth)
	} else if focus == activityPane {
		right = min(width/2, maxActivityWidth)
	}
	kept := v.panes.Focus
	v.panes.Focus = focus
	widths := v.panes.Layout(width, left, width-left-right, right)
	v.panes.Focus = kept
	left, right = widths[serversPane], widths[activityPane]
	v.showsActivity, v.docked = right > 0, right > 0 && roomy

	var servers, conversation kit.Block
	if left > 0 {
		servers = v.servers.draw(left, height, focus == serversPane)
	}
	if w := widths[conversationPane]; w > 0 && v.docked {
		conversation = centre(left, w)
	} else if w > 0 {
		conversation = centre(left, w+right)
	}
	if right == 0 {
		return kit.Beside(servers, conversation)
	}
	activity := v.activity.draw(v.turn.pipeline, right, height, focus == activityPane)
	if v.docked || right == width {
		return kit.Beside(servers, conversation, activity)
	}
	return kit.Beside(servers, conversation).Dimmed(v.env.Theme).Overlay(activity, width-right, 0)
}
