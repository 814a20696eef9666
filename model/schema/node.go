// Package schema reads JSON Schemas as servers write them: in their order, with
// their digits, and forgiving of their mistakes. Its cost is bounded by the size
// of what it reads, whatever that refers to.
package schema

import (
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

	null Kind = "null"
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

	onlyNull bool
	// required also has the names that are not among the properties.
	required []string
	// others is the schema of the members that are not among the properties.
	others *Node
	// rule is nil in a node that was not parsed.
	rule *rule
}

// rule is a schema before its branches are merged. Merging guesses, and loses
// which limit belongs to which branch, so values are checked against this.
type rule struct {
	own Node
	// A value must fit every one of all, and one of each group of alternatives.
	all          []*Node
	alternatives [][]*Node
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

// kinds lists what the node takes besides null. It is nil if that is open.
func (n *Node) kinds() []Kind {
	if n.Kind != Any {
		return []Kind{n.Kind}
	}
	return n.Kinds
}

func (n *Node) setKinds(kinds []Kind) {
	if n.Kinds = kinds; len(kinds) == 1 {
		n.Kind, n.Kinds = kinds[0], nil
	}
}

// kindsIn reads a schema's type, also under the names that programming languages
// give it. It is nil if one of the names means nothing.
func kindsIn(schema *tree) (kinds []Kind) {
	for _, name := range schema.get("type").texts() {
		kind := Kind(strings.ToLower(name))
		switch kind {
		case String, Number, Integer, Boolean, Array, Object, null:
		case "str":
			kind = String
		case "float", "double":
			kind = Number
		case "int", "long":
			kind = Integer
		case "bool":
			kind = Boolean
		case "list":
			kind = Array
		case "dict":
			kind = Object
		default:
			return nil
		}
		kinds = include(kinds, kind)
	}
	return kinds
}

func include[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// kindOf is Any for null.
func kindOf(value json.RawMessage) Kind {
	if len(value) == 0 {
		return Any
	}
	switch value[0] {
	case 'n':
		return Any
	case '"':
		return String
	case '{':
		return Object
	case '[':
		return Array
	case 't', 'f':
		return Boolean
	}
	if parseDecimal(string(value)).isWhole() {
		return Integer
	}
	return Number
}

func (k Kind) fits(wanted Kind) bool {
	return wanted == Any || k == wanted || k == Integer && wanted == Number
}

// phrase words a choice of kinds.
func phrase(kinds ...Kind) string {
	words := make([]string, len(kinds))
	for i, kind := range kinds {
		words[i] = map[Kind]string{
			String: "text", Number: "a number", Integer: "a whole number", Boolean: "true or false",
			Array: "a JSON array", Object: "a JSON object",
		}[kind]
	}
	return strings.Join(words, " or ")
}
