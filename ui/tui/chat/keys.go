package chat

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// secondEscape is how soon a second esc must follow the first to cancel the turn.
const secondEscape = 2 * time.Second

// Keys implements [kit.View].
func (v *View) Keys() []kit.Group {
	panes := v.panes.Keys()
	panes.Actions[0].Run = func() { v.cycle(1) }
	panes.Actions[1].Run = func() { v.cycle(-1) }
	reading, empty := v.inTranscript(), v.transcript.empty()
	return slices.Concat(
		[]kit.Group{v.composer.menu.keys(v.composing()), v.composerKeys(), v.turnKeys()},
		v.search.keys(reading),
		[]kit.Group{v.transcriptKeys(reading && !empty), v.welcomeKeys(reading && empty)},
		v.welcome.Keys(reading && empty),
		v.servers.keys(v.panes.Focus == serversPane),
		v.activity.keys(v.panes.Focus == activityPane),
		[]kit.Group{panes, v.commonKeys()},
	)
}

func (v *View) composerKeys() kit.Group {
	c, state := &v.composer, v.env.State
	send := kit.Do("enter", "Send the message, or queue it during a turn", "send", v.send)
	if state.Busy {
		send.Hint = "queue"
	}
	return kit.Group{Title: "Composer", Active: v.composing(), Actions: []kit.Action{
		send,
		kit.Do("ctrl+j shift+enter alt+enter", "Add a line", "new line", func() { c.insert("\n") }),
		kit.Do("ctrl+o", "Write the message in $EDITOR", "editor", func() { v.env.Edit(c.area.String(), ".md", c.set) }),
		kit.Move("up", "Take back a queued message, or recall an earlier one", c.earlier),
		kit.Move("down", "Recall a later message", c.later),
		kit.Move("pgup", "Scroll the transcript up", func() { v.transcript.scroll(1 - v.transcriptHeight) }),
		kit.Move("pgdown", "Scroll the transcript down", func() { v.transcript.scroll(v.transcriptHeight - 1) }),
		kit.Do("ctrl+x", "Remove the last attachment", "detach", c.detach).Unless(len(c.attachments) == 0, "nothing is attached"),
		kit.Move("ctrl+d", "Quit, if the composer is empty", func() {
			if c.empty() && !state.Busy {
				v.root.Quit()
			}
			c.update(tea.KeyPressMsg{Code: tea.KeyDelete})
		}),
	}}
}

func (v *View) turnKeys() kit.Group {
	state := v.env.State
	return kit.Group{Title: "During a turn", Active: state.Busy && !v.search.open() && v.panes.Focus == conversationPane, Actions: []kit.Action{
		kit.Do("ctrl+g", "Go on without the servers that are starting", "go on", func() { v.env.Send(model.SkipWait{}) }).
			Unless(len(state.Waiting) == 0, "the turn waits for no server"),
		kit.Move("esc", "Pressed twice, cancel the turn", func() {
			if v.turn.escaped = !v.turn.escaped; v.turn.escaped {
				v.env.After(secondEscape, func() { v.turn.escaped = false })
			} else {
				v.env.Send(model.Cancel{})
			}
		}),
	}}
}

func (v *View) transcriptKeys(active bool) kit.Group {
	tr := &v.transcript
	item := tr.selectedItem()
	call := item.Call
	if call == nil {
		call = &model.CallView{}
	}
	return kit.Group{Title: "Transcript", Active: active, Actions: []kit.Action{
		kit.Do("space enter", "Unfold the item, or fold it", "fold", tr.toggle).Unless(!foldable(item), "this item does not fold"),
		kit.Do("y", "Copy the item's source text", "copy", func() { v.env.Copy("the text", source(item)) }),
		kit.Do("/", "Search the transcript", "search", v.search.begin),
		kit.Do("o", "Open an artifact in the system's viewer", "open", func() { v.env.OpenArtifact(call.Output.Artifacts) }).
			Unless(len(call.Output.Artifacts) == 0, "this item has no artifact"),
		kit.Do("t", "Show the call's frames in Traffic", "traffic", func() { v.env.Jump(kit.ShowFrames{Call: call.ID}) }).
			Unless(call.Server == "", "this is no call to a server"),
		kit.Do("c", "Show the tool in Catalog", "", func() {
			v.env.Jump(kit.ShowItem{Kind: model.RequestTool, Server: call.Server, Name: call.Tool})
		}).Unless(call.Server == "", "this is no call to a server"),
		kit.Do("e", "Read the item in $EDITOR", "", func() { v.env.Edit(source(item), ".md", func(string) {}) }),
		kit.Move("up k", "Go to the previous item, or scroll up through a long one", func() { tr.step(-1) }),
		kit.Move("down j", "Go to the next item, or scroll down through a long one", func() { tr.step(1) }),
		kit.Move("pgup", "Scroll a page up", func() { tr.scroll(1 - v.transcriptHeight) }),
		kit.Move("pgdown", "Scroll a page down", func() { tr.scroll(v.transcriptHeight - 1) }),
		kit.Move("g home", "Go to the first item", func() { tr.show(place{}) }),
		kit.Move("G end", "Go to the end, and follow new output", tr.toEnd),
	}}
}

func (v *View) commonKeys() kit.Group {
	state, empty := v.env.State, v.transcript.empty()
	const nothing = "the conversation is empty"
	leave := kit.Move("esc", "Leave the composer for the transcript, or return to it", v.read)
	if !v.composing() {
		leave.Hint, leave.Run = "composer", v.compose
	}
	activity := kit.Do("ctrl+l", "Read the activity and warnings, or go back", "", func() { v.panes.Focus = activityPane })
	if v.panes.Focus == activityPane {
		activity.Run = v.compose
	} else if !v.showsActivity {
		activity.Hint = "activity"
	}
	return kit.Group{Title: "Any pane", Active: true, Actions: []kit.Action{
		leave,
		kit.Do("ctrl+f", "Find in the conversation", "", func() { v.read(); v.search.begin() }).Unless(empty, nothing),
		kit.Do("ctrl+y", "Copy the last reply", "", v.copyLastReply).Unless(empty, nothing),
		kit.Do("", "Copy the whole conversation", "", v.copyAll).Unless(empty, nothing),
		activity,
		kit.Do("", "Make this model the default", "", func() { v.saveModel(state.Model.Ref) }).Unless(state.Model.Problem != "", "no model is set"),
	}}
}
