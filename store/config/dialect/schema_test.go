package dialect

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/patchbay-mcp/patchbay/assets"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config/jsonc"
)

func readSchema(t *testing.T) (schema *jsonschema.Schema, manual string) {
	t.Helper()
	text, err := os.ReadFile("../../../docs/settings.md")
	if err == nil {
		err = json.Unmarshal(assets.SettingsSchema, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	return schema, string(text)
}

func TestSchemaAndManualHaveTheKeysThatAreRead(t *testing.T) {
	schema, manual := readSchema(t)
	delete(schema.Properties, "$schema")
	for object, read := range map[*jsonschema.Schema]fields{
		schema:                     new(Settings).fields("", nil),
		schema.Defs["server"]:      entryFields(new(model.Entry), nil),
		schema.Defs["oauth"]:       oauthFields(new(model.OAuth)),
		schema.Defs["sandbox"]:     sandboxFields(new(model.Sandbox)),
		schema.Defs["provider"]:    providerFields(new(model.Provider)),
		schema.Defs["permissions"]: new(Settings).permissionFields(""),
		schema.Defs["limits"]:      limitFields(new(model.Limits)),
	} {
		var keys []string
		for _, field := range read {
			if keys = append(keys, field.name); !strings.Contains(manual, "`"+field.name+"`") && !strings.Contains(manual, `"`+field.name+`"`) {
				t.Errorf("the manual lacks %s", field.name)
			}
		}
		if slices.Sort(keys); !slices.Equal(keys, slices.Sorted(maps.Keys(object.Properties))) {
			t.Errorf("%q are read, but the schema has %q", keys, slices.Sorted(maps.Keys(object.Properties)))
		}
	}
	for def, written := range map[string]any{"server": model.Entry{}, "oauth": model.OAuth{}, "sandbox": model.Sandbox{}, "provider": model.Provider{}, "limits": model.Limits{}} {
		for field := range reflect.TypeOf(written).Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); schema.Defs[def].Properties[name] == nil {
				t.Errorf("%s.%s can be written, but is not read", def, name)
			}
		}
	}
}

func TestSchemaHasTheDefaultLimits(t *testing.T) {
	schema, _ := readSchema(t)
	defaults := map[string]json.RawMessage{}
	for name, property := range schema.Defs["limits"].Properties {
		defaults[name] = property.Default
	}
	var got model.Limits
	if text, _ := json.Marshal(defaults); json.Unmarshal(text, &got) != nil || got != model.DefaultLimits() {
		t.Errorf("got %+v", got)
	}
}

func TestTheManualsExampleIsValid(t *testing.T) {
	schema, manual := readSchema(t)
	_, example, _ := strings.Cut(manual, "```jsonc\n")
	example, _, _ = strings.Cut(example, "```")
	root, err := jsonc.Parse([]byte(example))
	resolved, unresolved := schema.Resolve(nil)
	if err != nil || unresolved != nil {
		t.Fatal(err, unresolved)
	}
	var instance map[string]any
	if err := json.Unmarshal(root.JSON(), &instance); err != nil || resolved.Validate(instance) != nil {
		t.Error(err, resolved.Validate(instance))
	}
	if notes, err := new(Settings).Read(root, model.ScopeUser); err != nil || notes != nil || len(Servers(root)) != 2 {
		t.Error(notes, err, Servers(root))
	}
}
