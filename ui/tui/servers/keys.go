package servers

import (
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// Keys implements [kit.View].
func (v *View) Keys() []kit.Group {
	onList, calm := v.panes.Focus == listPane, !v.Typing()
	var pages []kit.Group
	for _, each := range slices.Concat(v.tabs, v.general) {
		shown := each == v.shown.page
		pages = append(pages, each.keys(shown && calm, shown && !onList)...)
	}
	_, isServer := v.status()
	groups := slices.Concat(
		pages,
		[]kit.Group{{Title: "Servers: one server", Active: calm && isServer, Actions: v.serverActions()}},
		[]kit.Group{{Title: "Servers", Active: calm, Actions: v.commonActions()}},
		v.list.Keys(onList),
		[]kit.Group{v.panes.Keys()},
	)
	// Any action may move the selection, which the right pane follows.
	for _, group := range groups {
		for i, action := range group.Actions {
			group.Actions[i].Run = func() {
				action.Run()
				v.settle()
			}
		}
	}
	return groups
}

func (v *View) commonActions() []kit.Action {
	actions := []kit.Action{
		kit.Do("n", "Add a server", "add", v.add),
		kit.Do("i", "Import the servers of your other hosts", "import", func() { v.previewImport("") }),
	}
	if v.panes.Focus == pagePane {
		return append(actions, kit.Do("esc", "Go back to the list", "back", func() { v.panes.Focus = listPane }))
	}
	return append(actions, kit.Do("enter", "Go into the details", "open", func() { v.panes.Focus = pagePane }).Unless(v.shown.page == nil, "nothing is selected"))
}

func (v *View) serverActions() []kit.Action {
	s, _ := v.status()
	is := func(states ...model.ServerState) bool { return slices.Contains(states, s.State) }
	control := func(action model.ServerAction, done string) func() {
		return func() { v.control(model.ControlServer{Server: s.Name, Action: action}, done) }
	}
	turn := func(by int) func() { return func() { v.tab = (v.tab + by + len(v.tabs)) % len(v.tabs) } }
	toggle := kit.Do("d", "Disable the server, or enable it", "disable", control(model.ActDisable, "Disabled"))
	if is(model.StateDisabled) {
		toggle.Hint, toggle.Run = "enable", control(model.ActEnable, "Enabled")
	}
	const local, unsaved, untrusted = "a stdio server has no sign-in", "it is declared for this run only", "it is not approved"
	signIn := kit.Do("s", "Sign in", "", control(model.ActSignIn, "Signed in to"))
	if is(model.StateNeedsAuth) {
		signIn.Hint = "sign in"
	}
	gated := is(model.StatePendingApproval, model.StateRejected)
	return []kit.Action{
		kit.Do("a", "Review the server, to approve or reject it", "review", v.review).Unless(!gated, "it needs no approval now"),
		signIn.Unless(s.Transport == model.TransportStdio, local).Unless(gated, untrusted),
		kit.Do("A", "See how its definitions changed", "see change", func() { v.tab = slices.Index(v.tabs, page(v.changes)) }).
			Unless(!s.Changed, "its definitions are the pinned ones"),
		kit.Do("] right l", "Go to the next tab", "next tab", turn(1)),
		kit.Move("[ left h", "Go to the previous tab", turn(-1)),
		kit.Do("r", "Reconnect", "reconnect", control(model.ActReconnect, "Reconnected")).
			Unless(gated, untrusted).Unless(is(model.StateDisabled), "it is disabled"),
		kit.Do("e", "Edit the server", "edit", v.edit).Unless(s.Scope == model.ScopeSession, unsaved).
			Unless(s.Scope == model.ScopeProject && is(model.StateDisabled), "enable it first, or the shared file would disable it for everyone"),
		toggle,
		kit.Do("D", "Remove the server", "remove", v.remove).Unless(s.Scope == model.ScopeSession, unsaved),
		kit.Do("R", "Reject the server", "", control(model.ActReject, "Rejected")).
			Unless(s.Scope != model.ScopeProject, "only a project's servers are approved or rejected").Unless(is(model.StateRejected), "it is rejected"),
		kit.Do("S", "Sign out", "", control(model.ActSignOut, "Signed out of")).Unless(s.Transport == model.TransportStdio, local),
		kit.Do("c", "Show what it offers in Catalog", "", func() { v.env.Jump(kit.ShowItem{Server: s.Name}) }),
	}
}
