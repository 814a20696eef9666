package schema

import (
	"cmp"
	"slices"
)

// maxGenerations bounds the merging of what merging has made, which has no end
// in a recursive schema.
const maxGenerations = 3

// merger works out what a node shows of its branches.
type merger struct {
	*parser
	n          *Node
	generation int
	names      []string
	properties map[string]*rule
	items      rule
}

func (p *parser) merge(n *Node, r *rule, generation int) {
	m := &merger{parser: p, n: n, generation: generation, properties: map[string]*rule{}}
	n.rule, n.required, n.Properties, n.Items = r, nil, nil, nil
	m.absorb(&r.own)
	for _, part := range r.all {
		p.fill(part)
		m.absorb(part)
	}
	for _, group := range r.alternatives {
		m.absorbOneOf(group)
	}
	m.finish()
}

// affords charges for copying from a node, since many nodes can refer to one that is large.
func (m *merger) affords(from *Node) bool {
	return m.doc.spend(stepWork * (len(from.Properties) + len(from.required)))
}

func (m *merger) property(name string) *rule {
	if m.properties[name] == nil {
		m.properties[name], m.names = &rule{}, append(m.names, name)
	}
	return m.properties[name]
}

// absorb fills what the node leaves open from a schema that applies to the same value.
func (m *merger) absorb(other *Node) {
	n := m.n
	if n.Kind == Any && (n.Kinds == nil || other.Kind != Any) {
		n.Kind, n.Kinds = other.Kind, other.Kinds
	}
	n.Nullable, n.onlyNull, n.others = n.Nullable || other.Nullable, n.onlyNull || other.onlyNull, cmp.Or(n.others, other.others)
	n.Title, n.Description = cmp.Or(n.Title, other.Title), cmp.Or(n.Description, other.Description)
	n.Format, n.Pattern = cmp.Or(n.Format, other.Format), cmp.Or(n.Pattern, other.Pattern)
	n.Minimum, n.Maximum = cmp.Or(n.Minimum, other.Minimum), cmp.Or(n.Maximum, other.Maximum)
	n.ExclusiveMin, n.ExclusiveMax = cmp.Or(n.ExclusiveMin, other.ExclusiveMin), cmp.Or(n.ExclusiveMax, other.ExclusiveMax)
	n.MinLength, n.MaxLength = cmp.Or(n.MinLength, other.MinLength), cmp.Or(n.MaxLength, other.MaxLength)
	n.MinItems, n.MaxItems = cmp.Or(n.MinItems, other.MinItems), cmp.Or(n.MaxItems, other.MaxItems)
	if n.Default == nil {
		n.Default = other.Default
	}
	if n.Choices == nil {
		n.Choices = other.Choices
	}
	if other.Items != nil {
		m.items.all = append(m.items.all, other.Items)
	}
	if m.affords(other) {
		n.required = append(n.required, other.required...)
		for _, property := range other.Properties {
			r := m.property(property.Name)
			r.all = append(r.all, property.Node)
		}
	}
}

func (m *merger) absorbOneOf(group []*Node) {
	var options []*Node
	for _, option := range group {
		m.fill(option)
		if m.n.Nullable = m.n.Nullable || option.Nullable; !option.onlyNull {
			options = append(options, option)
		}
	}
	if len(options) == 1 {
		m.absorb(options[0])
		return
	}
	if m.n.kinds() == nil {
		m.n.setKinds(kindsAmong(options))
	}
	if m.n.Choices == nil {
		m.n.Choices = m.choicesAmong(options)
	}
	requiredBy := map[string]int{}
	for i, option := range options {
		if !m.affords(option) {
			return
		}
		for _, property := range option.Properties {
			m.property(property.Name).offer(property.Node)
		}
		if option.Kind == Array {
			m.items.offer(option.Items)
		}
		for _, name := range option.required {
			if requiredBy[name] == i {
				if requiredBy[name]++; i == len(options)-1 {
					m.n.required = append(m.n.required, name)
				}
			}
		}
	}
}

// offer adds an alternative.
func (r *rule) offer(option *Node) {
	if r.alternatives == nil {
		r.alternatives = [][]*Node{nil}
	}
	r.alternatives[0] = append(r.alternatives[0], cmp.Or(option, &Node{}))
}

// kindsAmong is nil if an option leaves the kind open. One that only lists required members means an object.
func kindsAmong(options []*Node) (kinds []Kind) {
	for _, option := range options {
		own := option.kinds()
		switch {
		case own != nil:
		case option.required != nil:
			own = []Kind{Object}
		case len(option.Choices) == 1:
			own = []Kind{kindOf(option.Choices[0].Value)}
		default:
			return nil
		}
		for _, kind := range own {
			kinds = include(kinds, kind)
		}
	}
	return kinds
}

// choicesAmong is nil unless every option lists its values.
func (m *merger) choicesAmong(options []*Node) (choices []Choice) {
	seen := map[string]bool{}
	for _, option := range options {
		if option.Choices == nil {
			return nil
		}
		for _, choice := range option.Choices {
			if !m.doc.spend(stepWork + len(choice.Value)) {
				return nil
			}
			if !seen[string(choice.Value)] {
				seen[string(choice.Value)], choices = true, append(choices, choice)
			}
		}
	}
	return choices
}

func (m *merger) finish() {
	n := m.n
	required := make(map[string]bool, len(n.required))
	for _, name := range n.required {
		required[name] = true
	}
	for _, name := range m.names {
		n.Properties = append(n.Properties, Property{name, required[name], m.join(*m.properties[name])})
	}
	switch {
	case n.kinds() != nil:
	case n.Properties != nil:
		n.Kind = Object
	case m.items.all != nil:
		n.Kind = Array
	}
	if n.Kind == Array {
		n.Items = m.join(m.items)
	}
}

// join returns one node for the schemas that a property, or an array's items, got
// from several branches. Those that always apply go before those that may.
func (m *merger) join(r rule) *Node {
	if r.all != nil {
		r.alternatives = nil
	}
	switch nodes := slices.Compact(slices.Concat(r.all, slices.Concat(r.alternatives...))); {
	case len(nodes) == 1:
		return nodes[0]
	case len(nodes) == 0 || m.generation == maxGenerations:
		return &Node{}
	default:
		return m.later(func(n *Node) {
			m.merge(n, &r, m.generation+1)
			n.Title, n.Description = cmp.Or(n.Title, nodes[0].Title), cmp.Or(n.Description, nodes[0].Description)
		})
	}
}
