package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// node is a schema in which each keyword must have the type that JSON Schema
// 2020-12 gives it. It shares no code with the normaliser that it checks.
type node struct {
	Type                               typeNames
	Ref                                *string          `json:"$ref"`
	Defs                               map[string]*node `json:"$defs"`
	Properties                         map[string]*node
	Required                           []string
	Items                              *node
	AnyOf, OneOf, AllOf, PrefixItems   []*node
	AdditionalProperties               json.RawMessage
	Not, Const                         json.RawMessage
	Enum                               []json.RawMessage
	Title, Description                 string
	Pattern, Format                    string
	Minimum, Maximum, MultipleOf       json.Number
	ExclusiveMinimum, ExclusiveMaximum json.Number
	MinLength, MaxLength               uint64
	MinItems, MaxItems                 uint64
	UniqueItems                        bool
}

type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// CheckSchema returns the first reason why one of the model APIs would refuse a tool's schema.
func CheckSchema(raw json.RawMessage) error {
	var root node
	switch err := json.Unmarshal(raw, &root); {
	case err != nil:
		return err
	case !slices.Equal(root.Type, typeNames{"object"}):
		return errors.New("the root is not of type object")
	case root.AnyOf != nil || root.OneOf != nil || root.AllOf != nil || root.Enum != nil || root.Not != nil || root.Const != nil || root.Ref != nil:
		return errors.New("the root has anyOf, oneOf, allOf, enum, const, not or $ref")
	}
	for key := range root.Properties {
		if !propertyKey().MatchString(key) {
			return fmt.Errorf("the property key %q is illegal", key)
		}
	}
	return root.check(&root, "#")
}

func (n *node) check(root *node, path string) error {
	if problem := n.problem(root); problem != "" {
		return fmt.Errorf("%s %s", path, problem)
	}
	below := map[string]*node{}
	for name, child := range n.Properties {
		below["properties/"+name] = child
	}
	for name, child := range n.Defs {
		below["$defs/"+name] = child
	}
	for i, child := range slices.Concat(n.AnyOf, n.OneOf, n.AllOf, n.PrefixItems) {
		below[fmt.Sprint("branch/", i)] = child
	}
	if n.Items != nil {
		below["items"] = n.Items
	}
	if more := string(n.AdditionalProperties); more != "" && more != "true" && more != "false" {
		var child *node
		if err := json.Unmarshal(n.AdditionalProperties, &child); err != nil {
			return fmt.Errorf("%s/additionalProperties: %w", path, err)
		}
		below["additionalProperties"] = child
	}
	for step, child := range below {
		if err := child.check(root, path+"/"+step); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) problem(root *node) string {
	unknownType := func(name string) bool {
		return !slices.Contains([]string{"string", "number", "integer", "boolean", "array", "object", "null"}, name)
	}
	switch {
	case n == nil:
		return "is not a schema"
	case slices.ContainsFunc(n.Type, unknownType) || n.Type != nil && len(n.Type) == 0 || hasRepeats(n.Type):
		return fmt.Sprintf("has the type %q", n.Type)
	case slices.Contains(n.Type, "array") && n.Items == nil:
		return "is an array with no items"
	case slices.Contains(n.Type, "object") && n.Properties == nil:
		return "is an object with no properties"
	case hasRepeats(n.Required) || slices.ContainsFunc(n.Required, func(name string) bool { return n.Properties[name] == nil }):
		return "requires a property twice, or one that it does not have"
	case n.Ref != nil && *n.Ref != "#" && root.Defs[strings.TrimPrefix(*n.Ref, "#/$defs/")] == nil:
		return "refers to " + *n.Ref + ", which is not there"
	case isEmpty(n.Enum) || isEmpty(n.AnyOf) || isEmpty(n.OneOf) || isEmpty(n.AllOf):
		return "has an empty list of choices"
	}
	return ""
}

func isEmpty[T any](list []T) bool { return list != nil && len(list) == 0 }

func hasRepeats(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}
