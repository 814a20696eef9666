// Package traffic is the workbench's Traffic view: every message on the wire,
// each request paired with what followed it, and a way to send one by hand.
package traffic

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// Source is the host's ring of frames, with credentials masked. Reading it does not block.
type Source interface {
	// Frames returns those with a Seq above after, and how many the ring has let go in all.
	Frames(after uint64) (frames []model.Frame, dropped uint64)
}

// The panes.
const (
	listPane = iota
	detailPane
)

// View implements [kit.View].
type View struct {
	env    *kit.Env
	source Source
	buffer buffer
	filter filter
	list   kit.List[*frame]
	panes  kit.Panes
	// listHeight is that of the list's box while the details are below it, and else zero.
	listHeight int

	detail   kit.Pager
	detailed *frame
	parts    int // how many frames the detailed exchange had when it was drawn

	// draft is the request that was last written by hand.
	draft request
}

// New makes the view.
func New(env *kit.Env, source Source) *View {
	v := &View{env: env, source: source, panes: kit.Panes{Count: 2}}
	v.list = kit.List[*frame]{Row: v.row, Filter: holding, Follow: true, Same: func(a, b *frame) bool { return a == b }}
	return v
}

// Typing implements [kit.View].
func (v *View) Typing() bool { return v.panes.Focus == listPane && v.list.Typing() }

// Update implements [kit.View].
func (v *View) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case kit.Activity:
		v.fetch()
	case kit.ShowFrames:
		v.fetch()
		v.panes.Focus = listPane
		v.list.SetQuery("")
		v.setFilter(filter{call: msg.Call})
		v.list.Move(-len(v.list.Shown()))
	case kit.Mouse:
		v.point(msg)
	case tea.KeyPressMsg, tea.PasteMsg:
		if v.Typing() {
			v.list.Update(msg)
		}
	}
}

func (v *View) fetch() {
	frames, dropped := v.source.Frames(v.buffer.last)
	if len(frames) == 0 && dropped == v.buffer.dropped {
		return
	}
	// New frames must not take away the one that is being read.
	v.list.Follow = v.panes.Focus == listPane
	v.buffer.add(frames, dropped)
	v.relist()
}

func (v *View) point(mouse kit.Mouse) {
	pane, inside := v.panes.Hit(mouse)
	if v.listHeight > 0 {
		if pane = listPane; mouse.Y >= v.listHeight {
			pane = detailPane
		}
		if mouse.Wheel == 0 {
			v.panes.Focus = pane
		}
	}
	if pane == listPane {
		v.list.Update(inside.From(0, headingHeight))
	} else {
		v.detail.Update(inside)
	}
}

// Keys implements [kit.View].
func (v *View) Keys() []kit.Group {
	selected, ok := v.list.Selected()
	const noFrame = "no frame is selected"
	onList, none := v.panes.Focus == listPane, len(v.buffer.frames) == 0
	refusal := noFrame
	if ok {
		refusal = v.unsendable(selected)
	}
	actions := []kit.Action{
		kit.Do("enter", "Read the exchange", "read", func() { v.panes.Focus = detailPane }).Unless(!ok, noFrame).Unless(!onList, "it is open"),
		kit.Do("r", "Edit the request and send it again", "resend", func() {
			v.compose("Send again", requestOf(v.buffer.request(selected)), "params")
		}).Unless(refusal != "", refusal),
		kit.Do("n", "Write a new request", "new", v.composeNew).Unless(len(v.env.State.Servers) == 0, "there is no server"),
		kit.Do("e", "Show only errors, noise and repairs, or all", "errors", func() {
			v.filter.errors = !v.filter.errors
			v.relist()
		}).Unless(none, noFrame),
		kit.Do("s", "Show one server", "server", func() {
			v.pickValue("server", func(f *frame) string { return f.Server }, &v.filter.server)
		}).Unless(none, noFrame),
		kit.Do("m", "Show one method", "method", func() {
			v.pickValue("method", func(f *frame) string { return f.Method }, &v.filter.method)
		}).Unless(none, noFrame),
		kit.Do("y", "Copy the message", "copy", func() { v.env.Copy("the message", selected.text()) }).Unless(!ok, noFrame),
		kit.Do("ctrl+o", "Read the message in $EDITOR", "", func() { v.env.Edit(selected.text(), ".json", func(string) {}) }).Unless(!ok, noFrame),
		kit.Do("x", "Export the listed frames as JSON Lines", "export", v.askExportPath).Unless(!ok, "no frame is listed"),
	}
	switch {
	case !onList:
		actions = slices.Insert(actions, 0, kit.Do("esc", "Go back to the list", "back", func() { v.panes.Focus = listPane }))
	case v.filter != filter{}:
		actions = slices.Insert(actions, 0, kit.Do("esc", "Show every frame", "show all", func() { v.setFilter(filter{}) }))
	}
	return append(v.list.Keys(onList), kit.Group{Title: "Traffic", Active: !v.Typing(), Actions: actions}, v.detail.Keys(!onList), v.panes.Keys())
}
