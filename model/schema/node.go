// Package schema reads JSON Schemas as servers write them: in their order, with
// their digits, and forgiving of their mistakes.
package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Kind is the JSON type that a node asks for.
type Kind string

// The kinds.
const (
	Any     Kind = "" // no type, or a choice of several
	String  Kind = "string"
	Number  Kind = "number"
	Integer Kind = "integer"
	Boolean Kind = "boolean"
	Array   Kind = "array"
	Object  Kind = "object"
)

// Node is a schema as a form or a tree needs it, with references followed and
// branches merged. A recursive schema makes a cycle of nodes.
type Node struct {
	Kind Kind
	// Kinds lists the alternatives of a node of kind Any, if it names them.
	Kinds                      []Kind
	Nullable                   bool
	Title, Description         string
	Format, Pattern            string
	Default                    json.RawMessage // nil for none, and for null
	Choices                    []Choice
	Minimum, Maximum           json.Number
	ExclusiveMin, ExclusiveMax json.Number
	MinLength, MaxLength       *int
	MinItems, MaxItems         *int
	Properties                 []Property
	Items                      *Node // never nil for an array
}

// Choice is one allowed value.
type Choice struct {
	Value json.RawMessage
	Title string
}

// Property is one member of an object.
type Property struct {
	Name     string
	Required bool
	*Node
}

// Property finds a member by name.
func (n *Node) Property(name string) (Property, bool) {
	if i := slices.IndexFunc(n.Properties, func(p Property) bool { return p.Name == name }); i >= 0 {
		return n.Properties[i], true
	}
	return Property{}, false
}

// Parse reads a schema. What it cannot understand accepts any value.
func Parse(raw json.RawMessage) *Node {
	return (&parser{root: raw, refs: map[string]*Node{}}).parse(raw)
}

type parser struct {
	root json.RawMessage
	refs map[string]*Node
}

func (p *parser) parse(raw json.RawMessage) *Node {
	node := &Node{}
	p.fill(node, raw)
	return node
}

func (p *parser) fill(n *Node, raw json.RawMessage) {
	members := ParseMembers(raw)
	p.readType(n, members)
	n.Title, n.Description = get[string](members, "title"), get[string](members, "description")
	n.Format, n.Pattern = get[string](members, "format"), get[string](members, "pattern")
	n.Minimum, n.Maximum = get[json.Number](members, "minimum"), get[json.Number](members, "maximum")
	n.ExclusiveMin, n.ExclusiveMax = get[json.Number](members, "exclusiveMinimum"), get[json.Number](members, "exclusiveMaximum")
	n.MinLength, n.MaxLength = get[*int](members, "minLength"), get[*int](members, "maxLength")
	n.MinItems, n.MaxItems = get[*int](members, "minItems"), get[*int](members, "maxItems")
	if value := members.Get("default"); !isNull(value) {
		n.Default = value
	}
	readChoices(n, members)
	// Properties and items go into the node before they are read, so that a reference back to it sees them.
	required, properties := get[[]string](members, "required"), ParseMembers(members.Get("properties"))
	for _, member := range properties {
		n.Properties = append(n.Properties, Property{member.Name, slices.Contains(required, member.Name), &Node{}})
	}
	if len(properties) > 0 && n.Kinds == nil {
		n.Kind = cmp.Or(n.Kind, Object)
	}
	if n.Kind == Array {
		n.Items = &Node{}
		p.fill(n.Items, members.Get("items"))
	}
	for i, member := range properties {
		p.fill(n.Properties[i].Node, member.Value)
	}
	if ref := get[string](members, "$ref"); ref != "" {
		n.absorb(p.follow(ref), true)
	}
	for _, branch := range get[[]json.RawMessage](members, "allOf") {
		n.absorb(p.parse(branch), true)
	}
	p.readAlternatives(n, append(get[[]json.RawMessage](members, "anyOf"), get[[]json.RawMessage](members, "oneOf")...))
}

func (*parser) readType(n *Node, members Members) {
	for _, kind := range append(get[[]Kind](members, "type"), get[Kind](members, "type")) {
		if kind == "null" {
			n.Nullable = true
		} else if slices.Contains([]Kind{String, Number, Integer, Boolean, Array, Object}, kind) {
			n.Kinds = append(n.Kinds, kind)
		}
	}
	if len(n.Kinds) == 1 {
		n.Kind, n.Kinds = n.Kinds[0], nil
	}
}

func readChoices(n *Node, members Members) {
	values, titles := get[[]json.RawMessage](members, "enum"), get[[]string](members, "enumNames")
	if value := members.Get("const"); value != nil {
		values, titles = []json.RawMessage{value}, []string{n.Title}
	}
	for i, value := range values {
		choice := Choice{value, Plain(value)}
		if i < len(titles) {
			choice.Title = cmp.Or(titles[i], choice.Title)
		}
		if isNull(value) {
			n.Nullable = true
		} else {
			n.Choices = append(n.Choices, choice)
		}
	}
}

func (p *parser) readAlternatives(n *Node, branches []json.RawMessage) {
	var options []*Node
	var kinds []Kind
	for _, branch := range branches {
		option := p.parse(branch)
		n.Nullable = n.Nullable || option.Nullable
		if !option.Nullable || option.Kind != Any || option.Kinds != nil || option.Choices != nil {
			options = append(options, option)
			if !slices.Contains(kinds, option.Kind) {
				kinds = append(kinds, option.Kind)
			}
		}
	}
	switch {
	case len(options) == 1:
		n.absorb(options[0], true)
	case len(kinds) > 1 && n.Kind == Any:
		n.Kinds = kinds
	case len(options) > 0:
		enumerated := !slices.ContainsFunc(options, func(option *Node) bool { return option.Choices == nil })
		for _, option := range options {
			n.absorb(&Node{Kind: option.Kind, Properties: option.Properties}, false)
			if enumerated {
				n.Choices = append(n.Choices, option.Choices...)
			}
		}
	}
}

// absorb fills what n leaves open from another schema that applies to the same value.
func (n *Node) absorb(other *Node, keepRequired bool) {
	n.Kind, n.Nullable = cmp.Or(n.Kind, other.Kind), n.Nullable || other.Nullable
	n.Title, n.Description = cmp.Or(n.Title, other.Title), cmp.Or(n.Description, other.Description)
	n.Format, n.Pattern = cmp.Or(n.Format, other.Format), cmp.Or(n.Pattern, other.Pattern)
	n.Minimum, n.Maximum = cmp.Or(n.Minimum, other.Minimum), cmp.Or(n.Maximum, other.Maximum)
	n.ExclusiveMin, n.ExclusiveMax = cmp.Or(n.ExclusiveMin, other.ExclusiveMin), cmp.Or(n.ExclusiveMax, other.ExclusiveMax)
	n.MinLength, n.MaxLength = cmp.Or(n.MinLength, other.MinLength), cmp.Or(n.MaxLength, other.MaxLength)
	n.MinItems, n.MaxItems = cmp.Or(n.MinItems, other.MinItems), cmp.Or(n.MaxItems, other.MaxItems)
	if n.Items = cmp.Or(n.Items, other.Items); n.Items == nil && n.Kind == Array {
		n.Items = &Node{}
	}
	if n.Default == nil {
		n.Default = other.Default
	}
	if n.Choices == nil {
		n.Choices = other.Choices
	}
	if n.Kinds == nil && n.Kind == Any {
		n.Kinds = other.Kinds
	}
	for _, property := range other.Properties {
		property.Required = property.Required && keepRequired
		if i := slices.IndexFunc(n.Properties, func(p Property) bool { return p.Name == property.Name }); i < 0 {
			n.Properties = append(n.Properties, property)
		} else if mine := &n.Properties[i]; keepRequired {
			mine.Required = mine.Required || property.Required
		} else if mine.Node != property.Node {
			mine.Node = either(mine.Node, property.Node)
		}
	}
}

// either accepts what one alternative or the other does.
func either(a, b *Node) *Node {
	joined := &Node{Title: a.Title, Description: a.Description}
	if a.Kind == b.Kind {
		joined.absorb(&Node{Kind: a.Kind}, false)
		if a.Choices != nil && b.Choices != nil {
			joined.Choices = slices.Concat(a.Choices, b.Choices)
		}
	}
	return joined
}

func (p *parser) follow(ref string) *Node {
	node, seen := p.refs[ref]
	if !seen {
		node = &Node{}
		p.refs[ref] = node
		p.fill(node, Resolve(p.root, ref))
	}
	return node
}

// Resolve returns what a local reference such as #/$defs/a points to, or nil.
func Resolve(root json.RawMessage, ref string) json.RawMessage {
	pointer, local := strings.CutPrefix(ref, "#")
	if !local {
		return nil
	}
	for _, step := range strings.Split(pointer, "/")[1:] {
		root = ParseMembers(root).Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
	}
	return root
}

func isNull(value json.RawMessage) bool {
	return value == nil || bytes.Equal(bytes.TrimSpace(value), []byte("null"))
}
