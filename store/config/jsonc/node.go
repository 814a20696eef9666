package jsonc

import (
	"fmt"
	"iter"

	"github.com/tailscale/hujson"
)

// Node is a value in a parsed text. The zero Node is an absent value, which reads as null.
type Node struct {
	value *hujson.Value
	text  []byte
}

func (n Node) kind() hujson.Kind {
	if n.value == nil {
		return 'n'
	}
	return n.value.Value.Kind()
}

// IsNull reports whether n is null or absent.
func (n Node) IsNull() bool { return n.kind() == 'n' }

// IsObject reports whether n is an object.
func (n Node) IsObject() bool { return n.kind() == '{' }

// IsArray reports whether n is an array.
func (n Node) IsArray() bool { return n.kind() == '[' }

// IsEmpty reports whether n is null, or an object or array with nothing in it.
func (n Node) IsEmpty() bool {
	_, scalar := n.Scalar()
	return !scalar && len(n.children()) == 0
}

// Scalar returns the value of a string, or a number or boolean as it is written.
func (n Node) Scalar() (text string, ok bool) {
	if n.IsNull() || n.IsObject() || n.IsArray() {
		return "", false
	}
	return n.value.Value.(hujson.Literal).String(), true
}

// Describe names the kind of value, for a message.
func (n Node) Describe() string {
	switch n.kind() {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "a string"
	case '0':
		return "a number"
	}
	if text, ok := n.Scalar(); ok {
		return text
	}
	return "null"
}

// Members yields an object's members in order, repeated names too.
func (n Node) Members() iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		if !n.IsObject() {
			return
		}
		members := n.value.Value.(*hujson.Object).Members
		for i := range members {
			if !yield(members[i].Name.Value.(hujson.Literal).String(), Node{&members[i].Value, n.text}) {
				return
			}
		}
	}
}

// Items returns an array's items.
func (n Node) Items() []Node {
	if !n.IsArray() {
		return nil
	}
	elements := n.value.Value.(*hujson.Array).Elements
	items := make([]Node, len(elements))
	for i := range elements {
		items[i] = Node{&elements[i], n.text}
	}
	return items
}

// Get follows a path of member names. Of repeated names, the last one counts.
func (n Node) Get(path ...string) Node {
	if found := n.all(path); len(found) > 0 {
		return found[len(found)-1]
	}
	return Node{}
}

// all returns every value at path, of which repeated names make several.
func (n Node) all(path []string) []Node {
	if len(path) == 0 {
		return []Node{n}
	}
	var found []Node
	for name, member := range n.Members() {
		if name == path[0] {
			found = append(found, member.all(path[1:])...)
		}
	}
	return found
}

// JSON returns n as standard JSON without space.
func (n Node) JSON() []byte {
	if n.value == nil {
		return []byte("null")
	}
	value := n.value.Clone()
	value.Minimize()
	return value.Pack()
}

// Errorf returns an [*Error] at the place of n, which must not be absent.
func (n Node) Errorf(format string, args ...any) error {
	return errorAt(n.text, n.value.StartOffset, fmt.Sprintf(format, args...))
}
