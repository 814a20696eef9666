package schema_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model/schema"
)

const (
	idOrName = `{"type":"object","properties":{"id":{},"name":{}},"anyOf":[{"required":["id"]},{"required":["name"]}]}`
	shapes   = `{"oneOf":[{"properties":{"kind":{"const":"dot"},"size":{"type":"integer"}},"required":["kind"]},{"properties":{"kind":{"const":"box"}},"required":["kind"]}]}`
	optional = `{"anyOf":[{"type":"string","minLength":2},{"type":"null"}]}`
)

func TestValidateAllows(t *testing.T) {
	for _, c := range [][2]string{
		{`not JSON`, `1`},
		{idOrName, `{"name":"a"}`},
		{shapes, `{"kind":"box","size":"large"}`},
		{optional, `null`},
		{`{"properties":{"a":{}},"required":["a"]}`, `"no object"`},
		{`{"prefixItems":[{"type":"string"}],"items":{"type":"integer"}}`, `["a",1]`},
		{`{"type":"integer"}`, `1.5e1`},
		{`{"type":"integer","minimum":1}`, ` 1.0 `},
		{`{"type":"number"}`, `1e999`},
		{`{"enum":[1,{"a":1,"b":2}]}`, `{"b":2,"a":1.0}`},
		{`{"exclusiveMinimum":9007199254740992}`, `9007199254740993`},
		{`{"uniqueItems":true}`, `[9007199254740992,9007199254740993]`},
		{`{"multipleOf":0.01}`, `0.07`},
		{`{"type":"string","nullable":true}`, `null`},
		{`{"type":"int"}`, `1`},
		{`{"type":["string","any"]}`, `1`},
		{`{"pattern":"^(?!a)"}`, `"b"`},
		{`{"pattern":"^\\w+\\s$"}`, `"名前\u3000"`},
		{`{"maxLength":1}`, `"😀"`},
		{`{"format":"date-time"}`, `"1998-12-31t23:59:60z"`},
		{`{"format":"email"}`, `"\"a b\"@[127.0.0.1]"`},
		{`{"format":"uri"}`, `"urn:a:b"`},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"$ref":"#/definitions/d","maximum":1}},"definitions":{"d":{}}}`, `{"a":2}`},
		{`{"required":["a"],"properties":{"a":{"$ref":"#name"}}}`, `{"a":{}}`},
		{`{"$ref":"#"}`, `{}`},
		{`{"not":{"$ref":"#"}}`, `{}`},
		{`{"propertyNames":{"$ref":"#/$defs/a"},"$defs":{"a":{"if":{"$ref":"#/$defs/a"}}}}`, `{"a":1}`},
	} {
		if err := schema.Validate([]byte(c[0]), []byte(c[1])); err != nil {
			t.Errorf("%s refuses %s: %v", c[0], c[1], err)
		}
	}
}

func TestValidateRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{`{}`, `{`, "is not JSON"},
		{idOrName, `{}`, "needs id or name"},
		{shapes, `{}`, "kind is required"},
		{shapes, `{"kind":"dot","size":"large"}`, "size must be a whole number"},
		{optional, `"a"`, "needs at least 2 characters"},
		{optional, `1`, "must be text"},
		{`{"type":["boolean","string"]}`, `1`, "must be true or false or text"},
		{`{"oneOf":[{"const":"a"},{"const":"b"}]}`, `"c"`, "must be one of a, b"},
		{`{"required":["a","b"],"allOf":[{"required":["a"]}]}`, `{}`, "a is required; b is required"},
		{withX(`{"items":{"$ref":"#"}}`), `{"x":[{"x":[1]}]}`, "x.0.x.0 must be a JSON object"},
		{`{"type":"integer"}`, `1e-1`, "must be a whole number"},
		{`{"type":"null"}`, `0`, "must be null"},
		{`{"maximum":9007199254740992}`, `9007199254740993`, "must be at most 9007199254740992"},
		{`{"minimum":-1}`, `-1.01`, "must be at least -1"},
		{`{"minimum":0,"exclusiveMinimum":true}`, `-0`, "must be more than 0"},
		{`{"exclusiveMaximum":1e2}`, `100`, "must be less than 1e2"},
		{`{"maxItems":1}`, `[1,2]`, "takes at most 1 item"},
		{`{"pattern":"^a"}`, `"b"`, "must match ^a"},
		{`{"format":"email"}`, `"a b@c"`, "must be an email address"},
		{`{"format":"uri"}`, `"example.com/a:b"`, "must be a URI"},
		{`{"format":"date"}`, `"2030-02-30"`, "must be a date"},
		{`{"format":"date-time"}`, `"2030-01-01"`, "must be a date and time"},
		{withX(`{}`, `"additionalProperties":false`), `{"y":1}`, "additional properties"},
		{`{"multipleOf":2}`, `3`, "multipleOf"},
	} {
		if err := schema.Validate([]byte(c[0]), []byte(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s with %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestValidateAgreesWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw := drawSchema(t)
		for range 10 {
			value := drawValue(t, 3)
			if err, allowed := schema.Validate(raw, []byte(value)), libraryAllows(raw, value); allowed != (err == nil) {
				t.Fatalf("%s with %s: got %v, and the library's allowed is %v", raw, value, err, allowed)
			}
		}
	})
}

func TestCheckOnANodeMadeByHand(t *testing.T) {
	node := schema.Node{Kind: schema.Object, Properties: []schema.Property{{Name: "a", Required: true, Node: &schema.Node{}}}}
	if problems := node.Check([]byte(`{}`)); len(problems) != 1 || problems[0].Error() != "a is required" {
		t.Errorf("got %v", problems)
	}
}
