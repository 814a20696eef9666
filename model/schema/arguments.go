package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Split cuts a line into words. Single or double quotes hold a word together,
// and a backslash is an ordinary character, so Windows paths survive.
func Split(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	begun, mayQuote := false, true
	for _, r := range line {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && mayQuote && (r == '"' || r == '\''):
			quote, begun = r, true
		case quote == 0 && unicode.IsSpace(r):
			if begun {
				words = append(words, word.String())
			}
			word.Reset()
			begun, mayQuote = false, true
		default:
			word.WriteRune(r)
			// A quote opens only where a word or a value begins: it's and ["a"] stay as they are.
			begun, mayQuote = true, quote != 0 || r == '='
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c quote is not closed", quote)
	}
	if begun {
		words = append(words, word.String())
	}
	return words, nil
}

// Words is [Split] for a line of arguments, which may also be one JSON object.
func Words(line string) ([]string, error) {
	if line = strings.TrimSpace(line); strings.HasPrefix(line, "{") {
		return []string{line}, nil
	}
	return Split(line)
}

// Arguments builds an object from key=value words, or from one word that is a
// JSON object. Each value takes its type from the schema.
func (n *Node) Arguments(words []string) (json.RawMessage, error) {
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		var object json.RawMessage
		if err := json.Unmarshal([]byte(words[0]), &object); err != nil {
			return nil, fmt.Errorf("the arguments are not a JSON object: %w", err)
		}
		return object, nil
	}
	var members Members
	for _, word := range words {
		name, text, isPair := strings.Cut(word, "=")
		if !isPair || name == "" {
			return nil, fmt.Errorf("%q is not key=value; quote a value that has spaces, or give one JSON object", word)
		}
		if members.Get(name) != nil {
			return nil, fmt.Errorf("%s is given twice; write a list as a JSON array", name)
		}
		node := &Node{}
		if property, ok := n.Property(name); ok {
			node = property.Node
		}
		value, err := node.Coerce(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		members.Set(name, value)
	}
	return members.JSON(), nil
}

// Coerce turns typed text into a value of the node's kind. Where the kind is
// open, text that is JSON is taken as such and other text is a string.
func (n *Node) Coerce(text string) (json.RawMessage, error) {
	literal := json.RawMessage(strings.TrimSpace(text))
	kind, valid := kindOf(literal), json.Valid(literal)
	for _, choice := range n.Choices {
		if Plain(choice.Value) == text {
			return choice.Value, nil
		}
	}
	switch {
	case n.Kind == String:
		return Quote(text), nil
	case n.Kind == Any && (!valid || n.Kinds != nil && !slices.ContainsFunc(n.Kinds, kind.fits)):
		return Quote(text), nil
	case valid && (n.Kind == Any || kind.fits(n.Kind) || n.Nullable && isNull(literal)):
		return literal, nil
	case n.Kind == Array && !strings.HasPrefix(string(literal), "["):
		item, err := (&Node{Kind: n.Items.Kind, Kinds: n.Items.Kinds, Items: &Node{}}).Coerce(text)
		return slices.Concat([]byte("["), item, []byte("]")), err
	}
	return nil, errors.New(fmt.Sprintf("%q is not ", text) + n.Kind.phrase())
}

// WithDefaults adds to an object the defaults of the properties that it lacks.
func (n *Node) WithDefaults(object json.RawMessage) json.RawMessage {
	members := ParseMembers(object)
	if members == nil && !isNull(object) {
		return object
	}
	for _, property := range n.Properties {
		if property.Default != nil && members.Get(property.Name) == nil {
			members.Set(property.Name, property.Default)
		}
	}
	return members.JSON()
}

func kindOf(value json.RawMessage) Kind {
	if isNull(value) || len(value) == 0 {
		return Any
	}
	switch value[0] {
	case '"':
		return String
	case '{':
		return Object
	case '[':
		return Array
	case 't', 'f':
		return Boolean
	}
	if _, fraction, _ := strings.Cut(string(value), "."); strings.Trim(fraction, "0") != "" {
		return Number
	}
	return Integer
}

func (k Kind) fits(wanted Kind) bool {
	return wanted == Any || k == wanted || k == Integer && wanted == Number
}

func (k Kind) phrase() string {
	return map[Kind]string{
		String: "text", Number: "a number", Integer: "a whole number", Boolean: "true or false",
		Array: "a JSON array", Object: "a JSON object",
	}[k]
}
