package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// maxRelated bounds the tools that the engine's search adds to the filter's own matches.
const maxRelated = 20

// related is what the engine's search found for a query.
type related struct {
	query  string
	tools  []*model.Tool
	asking bool
	// catalog is the one that was searched.
	catalog *model.Catalog
}

// match returns the items whose names hold every word, the closest name first,
// and after them the tools that the engine found by their descriptions. The engine is
// content with part of a query, so such loose finds show only if no name matches.
func (v *View) match(all []*item, query string) []*item {
	words := kit.WordsOf(query)
	var found []*model.Tool
	if v.related.query == query {
		found = v.related.tools
	}
	var exact, starting, holding []*item
	ranked := make([]*item, len(found))
	for _, it := range all {
		switch {
		case !words.AllIn(it.folded):
			if rank := slices.IndexFunc(found, func(tool *model.Tool) bool { return tool.Name == it.use }); rank >= 0 {
				ranked[rank] = it
			}
		case strings.EqualFold(it.label, query):
			exact = append(exact, it)
		case strings.HasPrefix(it.folded, words[0]):
			starting = append(starting, it)
		default:
			holding = append(holding, it)
		}
	}
	named := slices.Concat(exact, starting, holding)
	return append(named, slices.DeleteFunc(ranked, func(it *item) bool {
		return it == nil || len(named) > 0 && !words.AllIn(it.folded+" "+it.description)
	})...)
}

// search asks the engine about the filter's text, one query at a time, since the first builds its index.
func (v *View) search() {
	query, catalog, engine := v.list.Query(), v.env.State.Catalog, v.env.Engine
	if query == "" || query == v.related.query && catalog == v.related.catalog || v.related.asking {
		return
	}
	v.related.asking = true
	kit.Async(v.env, func(context.Context) ([]*model.Tool, error) {
		return engine.Search(query, maxRelated), nil
	}, func(tools []*model.Tool, _ error) {
		v.related = related{query: query, tools: tools, catalog: catalog}
		v.relist()
		v.search()
	})
}

// relist gives the list the items of the chosen kind and server.
func (v *View) relist() {
	v.list.SetItems(slices.DeleteFunc(slices.Clone(v.items), func(it *item) bool {
		return v.kind != "" && it.kind != v.kind || v.server != "" && it.server != v.server
	}))
	if v.open != nil {
		v.list.Select(func(it *item) bool { return it.itemID == v.open.itemID })
	}
}

// nextKind narrows the list to the next kind that has items, and after the last shows all again.
func (v *View) nextKind() {
	later := kinds()[slices.Index(kinds(), v.kind)+1:]
	v.kind = ""
	for _, kind := range slices.Backward(later) {
		if slices.ContainsFunc(v.items, func(it *item) bool { return it.kind == kind }) {
			v.kind = kind
		}
	}
	v.relist()
}

func (v *View) pickServer() {
	only := func(server string) func() {
		return func() {
			v.server = server
			v.relist()
		}
	}
	options := []kit.Option{{Label: "All servers", Pick: only("")}}
	for _, status := range v.env.State.Servers {
		options = append(options, kit.Option{Label: status.Name, Aside: v.env.Theme.Server(status.State).Word, Pick: only(status.Name)})
	}
	v.env.Pick("Show one server", options).Select(v.server)
}

func (v *View) showAll() {
	v.kind, v.server = "", ""
	v.relist()
}
