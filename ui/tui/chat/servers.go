package chat

import (
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// serverList is the pane of servers and their states.
type serverList struct {
	kit.List[model.ServerStatus]
	env *kit.Env
}

func (l *serverList) init(env *kit.Env) {
	l.env, l.Row, l.Quiet = env, env.ServerRow, true
	l.Filter = kit.Containing(func(s model.ServerStatus) string { return s.Name + " " + string(s.State) })
	l.Same = func(a, b model.ServerStatus) bool { return a.Name == b.Name }
}

func (l *serverList) keys(focused bool) []kit.Group {
	server, ok := l.Selected()
	const none = "there is no server"
	control := func(action model.ServerAction) func() {
		return func() { l.env.Send(model.ControlServer{Server: server.Name, Action: action}) }
	}
	return append(l.Keys(focused), kit.Group{Title: "Servers pane", Active: focused, Actions: []kit.Action{
		kit.Do("enter", "Show the server in Servers", "details", func() { l.env.Jump(kit.ShowServer{Name: server.Name}) }).Unless(!ok, none),
		kit.Do("s", "Sign in", "sign in", control(model.ActSignIn)).Unless(server.State != model.StateNeedsAuth, "it asks for no sign-in"),
		kit.Do("r", "Reconnect", "reconnect", control(model.ActReconnect)).Unless(!ok, none),
		kit.Do("a", "Add a server", "add", func() { l.env.Jump(kit.AddServer{}) }),
	}})
}

func (l *serverList) draw(width, height int, focused bool) kit.Block {
	t, inner, room := l.env.Theme, width-kit.BoxWidth, height-kit.BoxHeight
	box := kit.Box{Title: "Servers", Caption: l.Caption(), Focused: focused}
	if len(l.env.State.Servers) == 0 {
		box.Caption = ""
		return box.Draw(t, width, height, kit.Placeholder(t, inner, room, "No servers", "Add one with ctrl+p"))
	}
	var cause []string
	if server, _ := l.Selected(); focused && server.Cause != "" {
		cause = append([]string{kit.Divider}, kit.Wrap(safe.Text(server.Cause), inner)...)
		cause = cause[:min(len(cause), room/2)]
	}
	content := l.Draw(t, inner, room-len(cause), focused).Window(0, room-len(cause))
	content.Add(cause...)
	return box.Draw(t, width, height, content)
}
