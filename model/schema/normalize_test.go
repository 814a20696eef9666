package schema_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

const emptyObject = `{"type":"object","properties":{}}`

// withX is an object whose only property is x, and any further members.
func withX(x string, more ...string) string {
	return `{"type":"object","properties":{"x":` + x + `}` + strings.Join(append([]string{""}, more...), ",") + `}`
}

var normalizeCases = []struct{ name, in, want string }{
	{"nothing", ``, emptyObject},
	{"not JSON", `{"type":`, emptyObject},
	{"not an object", `true`, emptyObject},
	{"another type at the root", `{"type":"string"}`, emptyObject},
	{"no properties", `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object"}`, emptyObject},
	{"null members", `{"type":null,"properties":null,"required":null}`, emptyObject},
	{
		"order and digits survive",
		`{"properties":{"z":{"type":"integer","maximum":9007199254740993},"a":{"type":"string"}},"required":["a","z","a"]}`,
		`{"type":"object","properties":{"z":{"type":"integer","maximum":9007199254740993},"a":{"type":"string"}},"required":["z","a"]}`,
	},
	{"array with no items", withX(`{"type":"array"}`), withX(`{"type":"array","items":{}}`)},
	{"array or null with no items", withX(`{"type":["array","null"]}`), withX(`{"type":["array","null"],"items":{}}`)},
	{"old tuple", withX(`{"items":[{"type":"int"},true]}`), withX(`{"type":"array","prefixItems":[{"type":"integer"},{}],"items":{}}`)},
	{"free object", withX(`{"type":"object"}`), withX(`{"type":"object","properties":{},"additionalProperties":true}`)},
	{
		"map by pattern",
		withX(`{"type":"object","patternProperties":{"^a":{"type":"number"}},"additionalProperties":false}`),
		withX(`{"type":"object","properties":{},"additionalProperties":{"type":"number"}}`),
	},
	{"const and oneOf", withX(`{"oneOf":[{"const":"a"},{"type":"null"}],"default":null}`), withX(`{"anyOf":[{"enum":["a"]},{"type":"null"}]}`)},
	{"wrong types", withX(`{"type":"any","description":5,"enum":[],"minimum":"1","maxLength":-1,"anyOf":{},"multipleOf":0,"maximum":1e999}`), withX(`{}`)},
	{"draft 4 bound", withX(`{"minimum":0,"exclusiveMinimum":true,"maximum":9007199254740991}`), withX(`{"exclusiveMinimum":0}`)},
	{"draft 3 required", withX(`{"required":true}`), withX(`{}`, `"required":["x"]`)},
	{"required and not described", `{"required":["x"]}`, withX(`{}`, `"required":["x"]`)},
	{"title that repeats the name", withX(`{"title":"X"}`), withX(`{}`)},
	{"title that says more", withX(`{"title":"Width"}`), withX(`{"description":"Width"}`)},
	{"pattern that not all compile", withX(`{"pattern":"^(?!a)"}`), withX(`{"description":"Must match ^(?!a)"}`)},
	{"lone surrogate", withX(`{"enum":[ "\ud800" ]}`), withX(`{"enum":["�"]}`)},
	{"name given twice", `{"properties":{"x":{"type":"string"},"x":{"type":"number"}}}`, withX(`{"type":"number"}`)},
	{
		"used and unused definitions",
		withX(`{"$ref":"#/$defs/a%20b","description":"Mine."}`, `"$defs":{"a b":{"type":"string","description":"Its."},"unused":{"type":"number"}}`),
		withX(`{"type":"string","description":"Mine."}`),
	},
	{"dangling and remote references", withX(`{"anyOf":[{"$ref":"#/no"},{"$ref":"other.json"}]}`), withX(`{"anyOf":[{},{}]}`)},
	{"reference at the root", `{"$ref":"#/definitions/a","definitions":{"a":` + withX(`{}`) + `}}`, withX(`{}`)},
	{"cycle of bare references", withX(`{"$ref":"#/$defs/a"}`, `"$defs":{"a":{"$ref":"#/$defs/b"},"b":{"$ref":"#/$defs/a"}}`), withX(`{}`)},
	{
		"recursion",
		withX(`{"$ref":"#/$defs/t"}`, `"$defs":{"t":{"properties":{"kids":{"items":{"$ref":"#/$defs/t"}}}}}`),
		withX(`{"type":"object","properties":{"kids":{"type":"array","items":{"type":"object","description":"Same shape as x.","properties":{},"additionalProperties":true}}}}`),
	},
	{
		"allOf and if at the root",
		`{"allOf":[{"properties":{"a":{}},"required":["a"],"additionalProperties":false},{"properties":{"a":{"type":"string"}}}],"if":{},"then":{"properties":{"b":{}},"required":["b"]}}`,
		`{"type":"object","properties":{"a":{"type":"string"},"b":{}},"required":["a"]}`,
	},
	{
		"oneOf at the root",
		`{"oneOf":[{"properties":{"kind":{"const":"a"},"a":{}},"required":["kind","a"]},{"properties":{"kind":{"const":"b"},"b":{}},"required":["kind","b"]}]}`,
		`{"type":"object","description":"Give a, or b.","properties":{"kind":{"anyOf":[{"enum":["a"]},{"enum":["b"]}]},"a":{},"b":{}},"required":["kind"]}`,
	},
	{
		"branches that only require",
		`{"properties":{"id":{"type":"string"},"a":{},"b":{}},"anyOf":[{"required":["id"]},{"required":["a","b"]}]}`,
		`{"type":"object","description":"Give id, or a and b.","properties":{"id":{"type":"string"},"a":{},"b":{}}}`,
	},
	{
		"key that Anthropic refuses",
		`{"properties":{"$top":{"type":"integer"},"x":{}},"required":["$top"],"additionalProperties":false}`,
		`{"type":"object","description":"Also needs \"$top\": {\"type\":\"integer\"}","properties":{"x":{}},"additionalProperties":true}`,
	},
}

func TestNormalize(t *testing.T) {
	for _, c := range normalizeCases {
		t.Run(c.name, func(t *testing.T) {
			if got := normalized(t, []byte(c.in)); string(got) != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

type fataler interface{ Fatalf(string, ...any) }

// normalized checks what must hold for every input.
func normalized(t fataler, raw []byte) []byte {
	original := bytes.Clone(raw)
	got := schema.Normalize(raw)
	if err := llmtest.CheckSchema(got); err != nil || !utf8.Valid(got) {
		t.Fatalf("%.2000s is refused: %v", got, err)
	}
	if again := schema.Normalize(raw); !bytes.Equal(got, again) || !bytes.Equal(raw, original) {
		t.Fatalf("the result varies, or the input was changed")
	}
	return got
}

func TestNormalizeKeyLength(t *testing.T) {
	for length, kept := range map[int]bool{64: true, 65: false} {
		key := strings.Repeat("k", length)
		if _, got := schema.Parse(normalized(t, []byte(`{"properties":{"`+key+`":{}}}`))).Property(key); got != kept {
			t.Errorf("a key of %d characters: kept is %v", length, got)
		}
	}
}

func TestNormalizeKeepsRealToolsWhole(t *testing.T) {
	for server, tools := range llmtest.Catalogs(t) {
		before, after := 0, 0
		for _, tool := range tools {
			got := normalized(t, tool.Schema)
			before, after = before+len(tool.Schema), after+len(got)
			original, result := schema.Parse(tool.Schema), schema.Parse(got)
			for _, want := range original.Properties {
				if have, ok := result.Property(want.Name); !ok || have.Required != want.Required || have.Kind != want.Kind || len(have.Choices) != len(want.Choices) {
					t.Errorf("%s %s: %s changed in %s", server, tool.Name, want.Name, got)
				}
			}
		}
		if server == "notion" && after > before/3 {
			t.Errorf("Notion's schemas go from %d bytes only to %d", before, after)
		}
	}
}

// Where a type is missing, Normalize takes the one that the keywords suggest. So
// each schema here that has such keywords names every type.
func TestNormalizeNeverAllowsLessOfAProperty(t *testing.T) {
	const anyType = `"type":["object","array","string","number","boolean","null"],`
	typed := strings.NewReplacer(`"properties":`, anyType+`"properties":`, `"items":`, anyType+`"items":`, `"prefixItems":`, anyType+`"prefixItems":`)
	rapid.Check(t, func(t *rapid.T) {
		raw := fmt.Appendf(nil, `{"$defs":{"d":%s},"properties":{"a":%s}}`, typed.Replace(drawPart(t, 2, false)), typed.Replace(drawPart(t, 2, true)))
		got := normalized(t, raw)
		for range 10 {
			value := fmt.Sprintf(`{"a":%s}`, drawValue(t, 2))
			if libraryAllows(raw, value) && !libraryAllows(got, value) {
				t.Fatalf("%s allows %s, and %s does not", raw, value, got)
			}
		}
	})
}

func FuzzNormalize(f *testing.F) {
	for _, c := range normalizeCases {
		f.Add([]byte(c.in))
	}
	f.Fuzz(func(t *testing.T, raw []byte) { normalized(t, raw) })
}

func BenchmarkNormalizeCatalogs(b *testing.B) {
	var all []json.RawMessage
	for _, tools := range llmtest.Catalogs(b) {
		for _, tool := range tools {
			all = append(all, tool.Schema)
		}
	}
	for i := 0; b.Loop(); i++ {
		schema.Normalize(all[i%len(all)])
	}
}
