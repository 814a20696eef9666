package schema

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Members is a JSON object in its written order, with each value as written.
type Members []Member

// Member is one name and value of an object.
type Member struct {
	Name  string
	Value json.RawMessage
}

// ParseMembers reads an object. It returns nil for anything else.
func ParseMembers(raw json.RawMessage) Members {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil
	}
	members := Members{}
	for decoder.More() {
		token, err := decoder.Token()
		name, _ := token.(string)
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			return nil
		}
		members = append(members, Member{name, value})
	}
	return members
}

// Get returns a member's value, or nil.
func (m Members) Get(name string) json.RawMessage {
	for _, member := range slices.Backward(m) {
		if member.Name == name {
			return member.Value
		}
	}
	return nil
}

// Set replaces a member's value in place, or adds the member at the end.
func (m *Members) Set(name string, value json.RawMessage) {
	if i := slices.IndexFunc(*m, func(member Member) bool { return member.Name == name }); i >= 0 {
		(*m)[i].Value = value
	} else {
		*m = append(*m, Member{name, value})
	}
}

// JSON encodes the object.
func (m Members) JSON() json.RawMessage {
	object := []byte{'{'}
	for i, member := range m {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, Quote(member.Name)...), ':'), member.Value...)
	}
	return append(object, '}')
}

// Quote encodes text as a JSON string.
func Quote(text string) json.RawMessage {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(quoted.Bytes(), []byte("\n"))
}

// Plain returns the text of a JSON string, and any other value as it is written.
func Plain(value json.RawMessage) string {
	var text string
	if isNull(value) || json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// get decodes a member, and gives the zero value if it has another type.
func get[T any](m Members, name string) (value T) {
	if raw := m.Get(name); raw != nil && json.Unmarshal(raw, &value) != nil {
		var zero T
		return zero
	}
	return value
}
