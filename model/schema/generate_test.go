package schema_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model/schema"
)

func pick(t *rapid.T, options ...string) string { return rapid.SampledFrom(options).Draw(t, "option") }

// drawSchema draws a valid schema over a small world of names and values, so that
// drawn values often fit it. Its references recurse only through a property or an item.
func drawSchema(t *rapid.T) []byte {
	return fmt.Appendf(nil, `{"$defs":{"d":%s},"allOf":[%s],"properties":{"a":%s}}`, drawPart(t, 2, false), drawPart(t, 2, true), drawPart(t, 2, true))
}

func drawPart(t *rapid.T, depth int, mayRefer bool) string {
	keywords := []string{"type", "enum", "const", "minimum", "exclusiveMaximum", "minLength", "maxItems", "pattern", "required"}
	if depth > 0 {
		keywords = append(keywords, "properties", "additionalProperties", "patternProperties", "items", "prefixItems", "anyOf", "oneOf", "allOf", "not")
	}
	if mayRefer {
		keywords = append(keywords, "$ref")
	}
	var members []string
	for _, keyword := range rapid.SliceOfNDistinct(rapid.SampledFrom(keywords), 0, 3, rapid.ID).Draw(t, "keywords") {
		members = append(members, fmt.Sprintf("%q:%s", keyword, drawKeyword(t, keyword, depth-1, mayRefer)))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func drawKeyword(t *rapid.T, keyword string, depth int, mayRefer bool) string {
	switch keyword {
	case "type":
		return pick(t, `"object"`, `"string"`, `"integer"`, `"array"`, `"null"`, `["number","null"]`, `["string","object"]`)
	case "enum":
		return "[" + drawValue(t, 0) + "," + drawValue(t, 1) + "]"
	case "const":
		return drawValue(t, 0)
	case "pattern":
		return `"^a"`
	case "required":
		return pick(t, `["a"]`, `["b"]`, `["a","b"]`)
	case "$ref":
		return `"#/$defs/d"`
	case "properties", "patternProperties":
		return fmt.Sprintf(`{%q:%s}`, pick(t, "a", "b"), drawPart(t, depth, true))
	case "additionalProperties", "items":
		return pick(t, "false", drawPart(t, depth, true))
	case "prefixItems":
		return "[" + drawPart(t, depth, true) + "]"
	case "anyOf", "oneOf", "allOf":
		return "[" + drawPart(t, depth, mayRefer) + "," + drawPart(t, depth, mayRefer) + "]"
	case "not":
		return drawPart(t, depth, mayRefer)
	}
	return pick(t, "0", "1", "2")
}

func drawValue(t *rapid.T, depth int) string {
	form := pick(t, "scalar", "{}", "[]", `{"a":%s}`, `{"b":%s}`, `{"a":%s,"b":1}`, "[%s]", `["a",%s]`)
	switch {
	case form == "scalar" || depth == 0:
		return pick(t, "null", "true", "0", "1", "1.0", "1.5", "2e0", `""`, `"a"`, `"b"`)
	case strings.Contains(form, "%s"):
		return fmt.Sprintf(form, drawValue(t, depth-1))
	}
	return form
}

func libraryAllows(raw []byte, value string) bool {
	var instance any
	compiled, err := schema.Compile(raw)
	if err != nil || json.Unmarshal([]byte(value), &instance) != nil {
		panic(fmt.Sprintf("%s or %s cannot be read: %v", raw, value, err))
	}
	return compiled.Validate(instance) == nil
}
