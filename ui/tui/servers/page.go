package servers

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// fetch is a reading that is made off the update loop.
type fetch struct {
	waiting bool // there is nothing to show yet
	err     error
	// round counts the readings, so that one which a later one has overtaken is dropped.
	round int
}

// read starts a reading. Unless it is fresh, what was read before shows meanwhile.
func read[T any](env *kit.Env, f *fetch, fresh bool, work func() (T, error), done func(T)) {
	f.round++
	round := f.round
	f.waiting = f.waiting || fresh
	kit.Async(env, func(context.Context) (T, error) { return work() }, func(value T, err error) {
		if round == f.round {
			f.waiting, f.err = false, err
			done(value)
		}
	})
}

// placeholder is the look of a reading that is under way or has failed.
func (f *fetch) placeholder(env *kit.Env, width, height int) (_ kit.Block, needed bool) {
	switch t := env.Theme; {
	case f.waiting:
		return kit.Placeholder(t, width, height, t.Accent.Render("◐ Reading…"), ""), true
	case f.err != nil:
		return kit.Placeholder(t, width, height, t.Bad.Render("✗ This cannot be shown"), safe.Text(f.err.Error())), true
	}
	return kit.Block{}, false
}

// text is the part of a page that scrolls through lines.
type text struct {
	view  *View
	pager kit.Pager
}

func (p *text) typing() bool                     { return false }
func (p *text) update(msg tea.Msg)               { p.pager.Update(msg) }
func (p *text) keys(_, focused bool) []kit.Group { return []kit.Group{p.pager.Keys(focused)} }

func (p *text) draw(width, height int, _ bool) (kit.Block, string) {
	content := p.pager.Draw(p.view.env.Theme, width, height)
	return content, p.pager.Position()
}

// detailHeight is the room under a table for the whole of its selected row.
const detailHeight = 4

// table is a page of rows, with a filter, and the selected row spelt out below them.
type table[T any] struct {
	fetch
	env  *kit.Env
	name string
	list kit.List[T]
	// note goes into the foot, before the count.
	note string

	reload func(fresh bool)
	// empty says that there are no rows, and what would make some.
	empty  func() (headline, next string)
	detail func(row T) string
	// actions work on the selected row, which is the zero value if there is none. It may be nil.
	actions func(row T) []kit.Action
}

func (p *table[T]) title() string      { return p.name }
func (p *table[T]) typing() bool       { return p.list.Typing() }
func (p *table[T]) update(msg tea.Msg) { p.list.Update(msg) }

func (p *table[T]) load(fresh bool) {
	if fresh {
		p.list.SetItems(nil)
		p.list.SetQuery("")
	}
	p.reload(fresh)
}

// keys gives the actions on a row only with the focus, as the row is marked only then.
func (p *table[T]) keys(shown, focused bool) []kit.Group {
	row, ok := p.list.Selected()
	var actions []kit.Action
	if p.actions != nil {
		for _, action := range p.actions(row) {
			actions = append(actions, action.Unless(!ok, "no row is selected"))
		}
	}
	return append([]kit.Group{{Title: "Servers: " + p.name, Active: shown && focused, Actions: actions}}, p.list.Keys(focused)...)
}

func (p *table[T]) draw(width, height int, focused bool) (kit.Block, string) {
	t := p.env.Theme
	if block, needed := p.placeholder(p.env, width, height); needed {
		return block, ""
	}
	row, ok := p.list.Selected()
	if !ok && p.list.Query() == "" && !p.list.Typing() {
		headline, next := p.empty()
		return kit.Placeholder(t, width, height, t.Strong.Render(headline), next), ""
	}
	room := max(detailHeight, height/4)
	content := p.list.Draw(t, width, height-room-1, focused).Window(0, height-room-1)
	if content.Add(kit.Divider); ok {
		content.Add(kit.Clamp(kit.Wrap(p.detail(row), width), room, width)...)
	}
	return content, p.note + p.list.Caption()
}

// welcome is the page of the row that adds a server.
type welcome struct{ text }

func (*welcome) title() string { return "Add a server" }
func (*welcome) load(bool)     {}

func (p *welcome) keys(shown, _ bool) []kit.Group {
	return []kit.Group{{Title: "Servers: " + p.title(), Active: shown, Actions: []kit.Action{kit.Do("enter", "Open the form", "", p.view.add)}}}
}

func (p *welcome) draw(width, height int, _ bool) (kit.Block, string) {
	t := p.view.env.Theme
	headline := "Another server?"
	if len(p.view.env.State.Servers) == 0 {
		headline = "No servers yet"
	}
	next := "Press n to add one, by its command or URL,\nor i to import those of your other MCP hosts."
	return kit.Placeholder(t, width, height, t.Strong.Render(headline), next), ""
}
