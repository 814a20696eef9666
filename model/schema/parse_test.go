package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model/schema"
)

// sketch writes the first levels of a node on one line.
func sketch(n *schema.Node, depth int) string {
	text := string(n.Kind)
	if n.Kinds != nil {
		text += fmt.Sprint(n.Kinds)
	}
	if n.Nullable {
		text += "?"
	}
	for _, choice := range n.Choices {
		text += "|" + choice.Title
	}
	if depth == 0 {
		return text
	}
	if n.Items != nil {
		text += "<" + sketch(n.Items, depth-1) + ">"
	}
	for _, p := range n.Properties {
		text += " " + p.Name + map[bool]string{true: "*"}[p.Required] + "(" + sketch(p.Node, depth-1) + ")"
	}
	return text
}

var parseCases = [][2]string{
	{`{"properties":{"z":{"type":"integer"},"a":{"type":"array"}},"required":["a"]}`, "object z(integer) a*(array<>)"},
	{optional, "string?"},
	{`{"type":["boolean","string","null"]}`, "[boolean string]?"},
	{`{"anyOf":[{"type":["boolean","string"]},{"type":"number"}]}`, "[boolean string number]"},
	{`{"anyOf":[{},{"type":"number"}]}`, ""},
	{`{"type":"string","enum":["a","b"],"enumNames":["First"]}`, "string|First|b"},
	{`{"type":"array","items":{"anyOf":[{"const":"a","title":"First"},{"const":"b"}]}}`, "array<string|First|b>"},
	{`{"anyOf":[{"enum":["a"],"type":"string"},{"type":"string"}]}`, "string"},
	{idOrName, "object id() name()"},
	{`{"properties":{"a":{}},"allOf":[{"required":["a"]}]}`, "object a*()"},
	{shapes, "object kind*(string|dot|box) size(integer)"},
	{`{"allOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"a":{"enum":["x"]}}}]}`, "object a(string|x)"},
	{`{"type":"array","prefixItems":[{"type":"string"}],"items":{"type":"integer"}}`, "array<>"},
	{`{"$ref":"#/$defs/a","$defs":{"a":{"allOf":[{"$ref":"#/$defs/b"}]},"b":{"properties":{"up":{"$ref":"#/$defs/a"}}}}}`, "object up(object up(object))"},
	{`{"properties":{"next":{"anyOf":[{"$ref":"#"},{"type":"null"}]}}}`, "object next(object? next(object?))"},
	{`{"properties":{"a/b":{"anyOf":[{"type":"number"}]},"c":{"$ref":"#/properties/a~1b/anyOf/0"}}}`, "object a/b(number) c(number)"},
	{`{"$ref":"#"}`, ""},
	{`[`, ""},
}

func TestParse(t *testing.T) {
	for _, c := range parseCases {
		if got := sketch(schema.Parse([]byte(c[0])), 2); got != c[1] {
			t.Errorf("%s\ngot  %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestParseKeepsTextsAndDigits(t *testing.T) {
	n := schema.Parse([]byte(`{"title":"Mine","default":9007199254740993,"$ref":"#/$defs/a","$defs":{"a":{"title":"Its","description":"About.","maximum":1.50}}}`))
	if got := fmt.Sprintln(n.Title, n.Description, string(n.Default), n.Maximum); got != "Mine About. 9007199254740993 1.50\n" {
		t.Error(got)
	}
}

func TestResolve(t *testing.T) {
	const root = `{"a":[1,{"b c":2}],"~":3}`
	for ref, want := range map[string]string{"#": root, "#/a/1/b%20c": "2", "#/~0": "3", "#/a/2": "", "#a": "", "other.json#/a": "", "": ""} {
		if got := schema.Resolve([]byte(root), ref); string(got) != want {
			t.Errorf("%q: got %s, want %s", ref, got, want)
		}
	}
}

func repeat(count int, format string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.NewReplacer("$i", fmt.Sprint(i), "$j", fmt.Sprint(i+1)).Replace(format)
	}
	return strings.Join(parts, ",")
}

// Each of these takes years, or all memory, if its cost is not bounded.
func TestHostileSchemasEnd(t *testing.T) {
	const next = `{"$ref":"#/$defs/d$j"}`
	defs := func(count int, each string) string {
		return `{"$ref":"#/$defs/d0","$defs":{` + repeat(count, `"d$i":`+each) + `}}`
	}
	deepValue := strings.Repeat(`{"a":`, 80) + "1" + strings.Repeat("}", 80)
	for name, raw := range map[string]string{
		"deep":                strings.Repeat(`{"properties":{"a":`, 4_000) + "{}" + strings.Repeat("}}", 4_000),
		"deep default":        withX(`{"default":` + strings.Repeat("[", 9_000) + strings.Repeat("]", 9_000) + `}`),
		"doubling properties": defs(60, `{"properties":{"a":`+next+`,"b":`+next+`}}`),
		"doubling allOf":      defs(60, `{"allOf":[`+next+`,`+next+`]}`),
		"doubling anyOf":      defs(60, `{"type":"string","anyOf":[`+next+`,`+next+`]}`),
		"doubling not":        defs(60, `{"not":`+next+`,"if":`+next+`}`),
		"doubling choices":    defs(60, `{"oneOf":[`+next+`,`+next+`,{"const":$i}]}`),
		"doubling by value":   `{"anyOf":[{"properties":{"a":{"$ref":"#"}},"required":["b"]},{"properties":{"a":{"$ref":"#"}},"required":["c"]}]}`,
		"long type, shared":   `{"properties":{` + repeat(5_000, `"p$i":{"$ref":"#/$defs/d"}`) + `},"$defs":{"d":{"type":[` + repeat(20_000, `"string"`) + `]}}}`,
		"long chain":          defs(20_000, next),
		"wide and shared":     `{"properties":{` + repeat(3_000, `"p$i":{"$ref":"#/$defs/d"}`) + `},"$defs":{"d":{"properties":{` + repeat(3_000, `"q$i":{}`) + `}}}}`,
		"many branches":       `{"oneOf":[` + repeat(5_000, `{"properties":{"k":{"const":$i},"p$i":{}},"required":["p$i"]}`) + `]}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got := normalized(t, []byte(raw)); len(got) > 8*len(raw)+32<<10 {
				t.Errorf("%d bytes became %d", len(raw), len(got))
			}
			if err := schema.Validate([]byte(raw), []byte(deepValue)); err != nil && len(err.Error()) > 4<<10 {
				t.Errorf("the message has %d bytes", len(err.Error()))
			}
		})
	}
}

func TestManyItemsAgainstManyChoicesEnd(t *testing.T) {
	raw, value := `{"items":{"enum":[`+repeat(50_000, `"v$i"`)+`]}}`, "["+repeat(50_000, `"v49999"`)+"]"
	if err := schema.Validate([]byte(raw), []byte(value)); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases {
		f.Add([]byte(c[0]), []byte(`{"a":[1,"x",null],"kind":"dot"}`))
	}
	f.Fuzz(func(t *testing.T, raw, value []byte) {
		root := schema.Parse(raw)
		seen := map[*schema.Node]bool{}
		for open := []*schema.Node{root}; len(open) > 0; open = open[1:] {
			n := open[0]
			if n == nil || n.Kind == schema.Array && n.Items == nil {
				t.Fatal("a node is missing")
			}
			if seen[n] {
				continue
			}
			if seen[n] = true; n.Items != nil {
				open = append(open, n.Items)
			}
			for _, property := range n.Properties {
				open = append(open, property.Node)
			}
		}
		if schema.Validate(raw, value) == nil && root.Check(value) != nil {
			t.Fatal("Check refuses what Validate allows")
		}
	})
}
