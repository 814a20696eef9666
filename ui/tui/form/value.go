package form

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/schema"
)

// load fills an unset field with a value. Nothing is lost: a value that the
// control cannot show becomes text, and an unknown member gets a field of its own.
func (f *field) load(value json.RawMessage) {
	value = bytes.TrimSpace(value)
	var items []json.RawMessage
	isList := bytes.HasPrefix(value, []byte("[")) && json.Unmarshal(value, &items) == nil
	switch members := schema.ParseMembers(value); {
	case f.control == groupControl && members != nil:
		f.loadMembers(members)
	case f.control == listControl && isList:
		f.present = true
		for _, value := range items {
			item := newField(schema.Property{Node: f.Items}, f)
			item.load(value)
			f.children = append(f.children, item)
		}
	case f.control == manyControl && isList && f.loadPicks(items):
		f.present, f.kept = true, value
	case f.control == oneControl && f.loadPicks([]json.RawMessage{value}):
		f.kept, f.highlight = value, f.picked[0]
	default:
		f.control, f.kept = textControl, value
		f.text.Set(f.spell(value))
	}
}

func (f *field) loadMembers(members schema.Members) {
	f.present, f.children = true, nil
	for _, property := range f.Properties {
		f.children = append(f.children, newField(property, f))
	}
	for _, member := range members {
		if !slices.ContainsFunc(f.children, func(child *field) bool { return child.Name == member.Name }) {
			f.children = append(f.children, newField(schema.Property{Name: member.Name, Node: &schema.Node{}}, f))
		}
	}
	for _, child := range f.children {
		if value := members.Get(child.Name); value != nil {
			child.load(value)
		}
	}
}

func (f *field) loadPicks(values []json.RawMessage) bool {
	var picked []int
	for _, value := range values {
		at := slices.IndexFunc(f.choices, func(choice schema.Choice) bool { return bytes.Equal(choice.Value, value) })
		if at < 0 || slices.Contains(picked, at) {
			return false
		}
		picked = append(picked, at)
	}
	f.picked = picked
	return true
}

// spell gives the text that a person would type for a value.
func (f *field) spell(value json.RawMessage) string {
	if text := schema.Plain(value); f.Kind == schema.String || !json.Valid([]byte(text)) {
		return text
	}
	return indent(value)
}

// value returns what the field holds, or nil if it is to be omitted. Text that
// is not of the field's kind goes out as a string, for [field.check] to refuse.
func (f *field) value() json.RawMessage {
	if f.kept != nil {
		return f.kept
	}
	switch f.control {
	case oneControl:
		if len(f.picked) > 0 {
			return f.choices[f.picked[0]].Value
		}
	case manyControl:
		var items [][]byte
		for _, choice := range f.picked {
			items = append(items, f.choices[choice].Value)
		}
		return f.array(items)
	case listControl:
		var items [][]byte
		for _, item := range f.children {
			if value := item.value(); value != nil {
				items = append(items, value)
			}
		}
		return f.array(items)
	case groupControl:
		return f.object()
	case textControl:
		return f.typed()
	}
	return nil
}

func (f *field) typed() json.RawMessage {
	text := f.text.String()
	if text == "" || f.Kind != schema.String && strings.TrimSpace(text) == "" {
		return nil
	}
	value, err := f.Coerce(text)
	if err != nil {
		return schema.Quote(text)
	}
	return value
}

func (f *field) array(items [][]byte) json.RawMessage {
	if len(items) == 0 && !f.present {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}

func (f *field) object() json.RawMessage {
	if !f.present {
		return nil
	}
	var members schema.Members
	for _, child := range f.children {
		if value := child.value(); value != nil {
			members = append(members, schema.Member{Name: child.Name, Value: value})
		}
	}
	return members.JSON()
}

// check says what is wrong with the field itself; its children speak for themselves.
func (f *field) check() string {
	value := f.value()
	switch {
	case value == nil && f.Required:
		return "is required"
	case value == nil, f.control == groupControl:
		return ""
	case f.control == textControl && f.kept == nil && f.takesJSON():
		if problem := syntaxProblem(f.text.String()); problem != "" {
			return problem
		}
	}
	for _, problem := range f.Check(value) {
		if f.control != listControl || len(problem.Path) == 0 {
			return problem.Error()
		}
	}
	return ""
}
