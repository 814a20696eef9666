// Package catalog is the workbench's Catalog view: all that the servers offer in
// one list, with a preview, a form that runs an item by hand, and its result.
package catalog

import (
	"bytes"
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/pipeline"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// Host is what the view needs of the servers, beyond the engine.
type Host interface {
	Entry(server string) (model.Declaration, error)
	Watch(ctx context.Context, watch model.WatchResource) error
}

// Pipelines stores a pipeline, and returns its path.
type Pipelines interface {
	Save(name string, text []byte) (path string, err error)
}

// Config wires the view.
type Config struct {
	Host      Host
	Pipelines Pipelines
	// Masker hides credentials in raw results.
	Masker *safe.Masker
	// Inspect names the server that the workbench was opened on, if any.
	Inspect string
}

// The panes, from left to right.
const (
	listPane = iota
	itemPane
	resultPane
)

// View implements [kit.View].
type View struct {
	env    *kit.Env
	config Config
	panes  kit.Panes

	catalog *model.Catalog // the one that items come from
	shelf   shelf
	items   []*item
	list    kit.List[*item]
	kind    model.RequestKind // if set, the only kind that is listed
	server  string            // if set, the only server that is listed
	related related

	previewed *item
	preview   kit.Pager
	benches   map[itemID]*bench
	// open is the item whose form shows. It stays while its server restarts, even if the item is gone.
	open *bench
	raw  bool // results show as they were sent
	// calls are the tool calls that went well since a pipeline was last saved.
	calls []pipeline.Recorded
}

// New makes the view.
func New(env *kit.Env, config Config) *View {
	v := &View{env: env, config: config, panes: kit.Panes{Count: 2}, benches: map[itemID]*bench{}}
	v.list = kit.List[*item]{Row: v.row, Filter: v.match, Same: func(a, b *item) bool { return a.itemID == b.itemID }}
	return v
}

// subject returns the item that the right panes are about, or nil.
func (v *View) subject() *item {
	if v.open != nil {
		return v.open.item
	}
	selected, _ := v.list.Selected()
	return selected
}

// result returns the subject's latest run, or nil.
func (v *View) result() *run {
	if it := v.subject(); it != nil && v.benches[it.itemID] != nil {
		return v.benches[it.itemID].run
	}
	return nil
}

func (v *View) editing() bool { return v.open != nil && v.panes.Focus == itemPane }

// settle brings the view in line with the catalogue and the focus. The catalogue
// is read here, not on each change, so that a hidden view costs nothing.
func (v *View) settle() {
	if v.catalog != v.env.State.Catalog {
		v.restock()
	}
	if v.panes.Count = resultPane; v.result() != nil {
		v.panes.Count++
	}
	if v.panes.Focus >= v.panes.Count || v.panes.Focus == listPane {
		v.panes.Focus, v.open = listPane, nil
	}
}

func (v *View) restock() {
	v.catalog = v.env.State.Catalog
	v.items = v.shelf.stock(v.catalog)
	for _, it := range v.items {
		if b := v.benches[it.itemID]; b != nil {
			if b.form != nil && (!bytes.Equal(b.schema, it.schema) || b.description != it.description) {
				b.form.SetSchema(it.schema)
			}
			b.item = it
		}
	}
	v.relist()
}

// Typing implements [kit.View].
func (v *View) Typing() bool { return v.editing() || v.panes.Focus == listPane && v.list.Typing() }

// Update implements [kit.View].
func (v *View) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case kit.Records:
		for _, record := range msg {
			v.follow(record.Event)
		}
		v.search()
	case kit.ShowItem:
		v.show(itemID{msg.Kind, msg.Server, msg.Name})
	case kit.Mouse:
		v.point(v.panes.Hit(msg))
	case tea.KeyPressMsg, tea.PasteMsg:
		if v.editing() {
			v.open.form.Update(msg)
		} else if v.panes.Focus == listPane {
			v.list.Update(msg)
			v.search()
		}
	}
}

func (v *View) point(pane int, mouse kit.Mouse) {
	switch {
	case pane == listPane:
		v.panes.Focus = listPane
		v.list.Update(mouse)
	case pane == resultPane && v.result() != nil:
		v.result().pager.Update(mouse)
	case v.open != nil:
		v.open.form.Update(mouse)
	default:
		v.preview.Update(mouse)
	}
}

// show selects an item. Without a name, it lists the server's items alone.
func (v *View) show(id itemID) {
	v.panes.Focus = listPane
	v.settle()
	v.list.SetQuery("")
	if v.kind, v.server = "", ""; id.name == "" {
		v.server = id.server
	}
	v.relist()
	v.list.Select(func(it *item) bool { return it.itemID == id })
}
