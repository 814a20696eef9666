package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Parse reads a schema. What it cannot understand accepts any value.
func Parse(raw json.RawMessage) *Node {
	doc := read(bytes.Clone(raw))
	p := &parser{doc: doc, nodes: map[*tree]*Node{}, unfilled: map[*Node]func(){}, oldDraft: isOldDraft(doc.root.get("$schema").text())}
	root := p.node(doc.root)
	for i := 0; i < len(p.queue); i++ {
		p.fill(p.queue[i])
	}
	return root
}

func isOldDraft(uri string) bool { return strings.Contains(uri, "draft-0") }

// parser makes one node for each schema, and fills it later. A node's merging
// thus needs only its branches, and never the properties that lead back to it.
type parser struct {
	doc      *document
	nodes    map[*tree]*Node
	unfilled map[*Node]func()
	queue    []*Node
	depth    int
	// oldDraft is true if a $ref voids the keywords beside it.
	oldDraft bool
}

func (p *parser) later(fill func(*Node)) *Node {
	n := &Node{}
	if p.doc.spend(4 * stepWork) {
		p.unfilled[n], p.queue = func() { fill(n) }, append(p.queue, n)
	}
	return n
}

// fill completes a node, unless that is under way: in a cycle of references, it adds nothing.
func (p *parser) fill(n *Node) {
	if job := p.unfilled[n]; job != nil && p.depth < maxDepth {
		delete(p.unfilled, n)
		p.depth++
		job()
		p.depth--
	}
}

func (p *parser) node(schema *tree) *Node {
	if p.nodes[schema] == nil {
		p.nodes[schema] = p.later(func(n *Node) { p.read(n, schema) })
	}
	return p.nodes[schema]
}

func (p *parser) nodesOf(list *tree) (nodes []*Node) {
	for _, schema := range list.items() {
		nodes = append(nodes, p.node(schema))
	}
	return nodes
}

func (p *parser) read(n *Node, schema *tree) {
	readScalars(n, schema)
	readChoices(n, schema)
	p.readChildren(n, schema)
	r := &rule{own: *n, all: p.nodesOf(schema.get("allOf"))}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if group := p.nodesOf(schema.get(keyword)); group != nil {
			r.alternatives = append(r.alternatives, group)
		}
	}
	if target := schema.target(); target != nil {
		r.all = slices.Insert(r.all, 0, p.node(target))
	}
	p.merge(n, r, 0)
	if p.oldDraft && schema.get("$ref") != nil {
		n.rule = &rule{all: []*Node{p.node(schema.target())}}
	}
}

func readScalars(n *Node, schema *tree) {
	kinds := kindsIn(schema)
	n.onlyNull = slices.Equal(kinds, []Kind{null})
	n.Nullable = slices.Contains(kinds, null) || schema.get("nullable").isTrue()
	if !n.onlyNull {
		n.setKinds(slices.DeleteFunc(kinds, func(kind Kind) bool { return kind == null }))
	}
	n.Title, n.Description = schema.get("title").text(), schema.get("description").text()
	n.Format, n.Pattern = schema.get("format").text(), schema.get("pattern").text()
	n.Minimum, n.ExclusiveMin = bounds(schema.get("minimum"), schema.get("exclusiveMinimum"))
	n.Maximum, n.ExclusiveMax = bounds(schema.get("maximum"), schema.get("exclusiveMaximum"))
	n.MinLength, n.MaxLength = schema.get("minLength").count(), schema.get("maxLength").count()
	n.MinItems, n.MaxItems = schema.get("minItems").count(), schema.get("maxItems").count()
	if value := schema.get("default"); value != nil && !value.isNull() {
		n.Default = value.raw
	}
}

func readChoices(n *Node, schema *tree) {
	values, titles := schema.get("enum").items(), schema.get("enumNames").texts()
	if value := schema.get("const"); value != nil {
		values, titles = []*tree{value}, []string{n.Title}
	}
	for i, value := range values {
		if value.isNull() {
			n.Nullable = true
			continue
		}
		choice := Choice{value.raw, Plain(value.raw)}
		if i < len(titles) {
			choice.Title = cmp.Or(titles[i], choice.Title)
		}
		n.Choices = append(n.Choices, choice)
	}
	n.onlyNull = n.onlyNull || values != nil && n.Choices == nil
}

func (p *parser) readChildren(n *Node, schema *tree) {
	if required := schema.get("required"); required.begins('[') {
		n.required = required.texts()
	}
	for _, member := range schema.get("properties").members() {
		n.Properties = append(n.Properties, Property{Name: member.name, Node: p.node(member)})
	}
	if others := schema.get("additionalProperties"); others.begins('{') && schema.get("patternProperties") == nil {
		n.others = p.node(others)
	}
	// After prefixItems, items speaks only of the rest.
	if items := schema.get("items"); items.begins('{') && schema.get("prefixItems") == nil {
		n.Items = p.node(items)
	}
}
