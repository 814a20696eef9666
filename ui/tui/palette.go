package tui

import (
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// openHelp lists every action of the present view: first those that work now, then the others.
func (m *Model) openHelp() {
	groups := m.groups()
	options := usableFirst(append(actionOptions(groups, true, true), m.commandOptions()...))
	for _, option := range actionOptions(groups, false, true) {
		if !slices.ContainsFunc(options, func(o kit.Option) bool { return o.Label == option.Label }) {
			options = append(options, option)
		}
	}
	m.env.Pick("Keys and commands", options)
}

func (m *Model) openPalette() {
	options := slices.Concat(actionOptions(m.groups(), true, false), m.commandOptions())
	place := func(label, detail, kind string, target kit.Target) {
		options = append(options, kit.Option{Label: label, Detail: detail, Aside: kind, Pick: func() {
			m.visit(kit.TabOf(target))
			m.jump(target)
		}})
	}
	place("Add a server", "", "", kit.AddServer{})
	place("Import servers from other hosts", "", "", kit.ImportServers{})
	for _, server := range m.env.State.Servers {
		place(server.Name, m.env.Theme.Server(server.State).Word, "server", kit.ShowServer{Name: server.Name})
	}
	catalog := m.env.Engine.Catalog()
	for tool := range catalog.Tools() {
		place(plain.Subject(tool.Server, tool.Tool), tool.Description, "tool", kit.ShowItem{Kind: model.RequestTool, Server: tool.Server, Name: tool.Tool})
	}
	for prompt := range catalog.Prompts() {
		place("/"+prompt.Name, prompt.Description, "prompt", kit.Compose{Text: "/" + prompt.Name + " "})
	}
	for _, skill := range catalog.Skills() {
		place("$"+skill.Name, skill.Description, "skill", kit.Compose{Text: "$" + skill.Name + " "})
	}
	m.env.Pick("Palette", usableFirst(options))
}

func usableFirst(options []kit.Option) []kit.Option {
	disabled := slices.DeleteFunc(slices.Clone(options), func(o kit.Option) bool { return o.Disabled == "" })
	return append(slices.DeleteFunc(options, func(o kit.Option) bool { return o.Disabled != "" }), disabled...)
}

// actionOptions offers the actions of the groups that are active, or of those that are not.
func actionOptions(groups []kit.Group, active, motions bool) (options []kit.Option) {
	for _, group := range groups {
		for _, action := range group.Actions {
			if group.Active != active || action.Motion && !motions {
				continue
			}
			option := kit.Option{Label: action.Label, Aside: strings.Join(action.Keys, " "), Disabled: action.Disabled, Pick: action.Run}
			if !active {
				option.Disabled = "only: " + strings.ToLower(group.Title)
			}
			options = append(options, option)
		}
	}
	return options
}

func (m *Model) commandOptions() (options []kit.Option) {
	for _, command := range model.BuiltinCommands() {
		options = append(options, kit.Option{Label: command.Summary, Aside: "/" + command.Name, Pick: func() { m.chat.Command("/" + command.Name) }})
	}
	return options
}
