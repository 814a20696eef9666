package catalog

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

// itemID names an item across changes of the catalogue, as a request names it.
type itemID struct {
	kind         model.RequestKind
	server, name string
}

func (id itemID) request(arguments json.RawMessage) model.Request {
	return model.Request{Kind: id.kind, Server: id.server, Name: id.name, Arguments: arguments}
}

// item is a tool, resource, template, prompt or skill. Its text is as the server sent it.
type item struct {
	itemID
	label       string
	title       string
	description string
	// use is how the item is named in a conversation.
	use      string
	mimeType string
	schema   json.RawMessage
	tool     *model.Tool // nil for the other kinds
	// folded is the server, kind and names in lower case, for the filter.
	folded string
}

func kinds() []model.RequestKind {
	return []model.RequestKind{model.RequestTool, model.RequestResource, model.RequestTemplate, model.RequestPrompt, model.RequestSkill}
}

// shelf keeps the items of each offer, so that one server's change does not rebuild the others'.
type shelf map[*model.Offer][]*item

// stock lists every item of a catalogue, by server and then by kind.
func (s *shelf) stock(catalog *model.Catalog) []*item {
	if catalog == nil {
		return nil
	}
	var all []*item
	next := shelf{}
	for _, offer := range catalog.Offers {
		items, known := (*s)[offer]
		if !known {
			items = itemsOf(offer)
		}
		next[offer], all = items, append(all, items...)
	}
	*s = next
	return append(all, itemsOf(&model.Offer{Skills: catalog.LocalSkills})...)
}

func itemsOf(offer *model.Offer) []*item {
	var items []*item
	add := func(kind model.RequestKind, name string, it item) {
		it.itemID, it.label = itemID{kind, offer.Server.Name, name}, cmp.Or(it.label, name)
		it.folded = strings.ToLower(strings.Join([]string{it.label, it.title, it.name, it.server, string(kind)}, " "))
		items = append(items, &it)
	}
	for _, t := range offer.Tools {
		add(model.RequestTool, t.Tool, item{title: t.Title, description: t.Description, use: t.Name, schema: t.InputSchema, tool: t})
	}
	for _, r := range offer.Resources {
		add(model.RequestResource, r.URI, item{label: r.Name, description: r.Description, use: "@" + r.Server + ":" + r.URI, mimeType: r.MIMEType})
	}
	for _, t := range offer.Templates {
		add(model.RequestTemplate, t.URITemplate, item{
			label: t.Name, description: t.Description, use: "@" + t.Server + ":" + t.URITemplate, mimeType: t.MIMEType, schema: t.InputSchema,
		})
	}
	for _, p := range offer.Prompts {
		add(model.RequestPrompt, p.Prompt, item{description: p.Description, use: "/" + p.Name, schema: p.InputSchema})
	}
	for _, s := range offer.Skills {
		add(model.RequestSkill, s.Name, item{label: s.Skill, description: s.Description, use: "$" + cmp.Or(s.Alias, s.Name)})
	}
	return items
}

// owner names where the item comes from.
func (it *item) owner() string { return cmp.Or(it.server, "local") }
