package listing_test

import (
	"encoding/json"
	"testing"

	"github.com/patchbay-mcp/patchbay/mcp/listing"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

func read(item string) (*model.Offer, []model.Finding) {
	reader, items := listing.Reader{Masker: &safe.Masker{}}, []json.RawMessage{json.RawMessage(item)}
	lists := listing.Lists{Prompts: reader.Prompts(items), Resources: reader.Resources(items), Templates: reader.Templates(items)}
	reader.Findings = nil
	lists.Tools = reader.Tools(items)
	offer, _ := lists.Offer(listing.Place{Declared: model.Declaration{ID: model.ServerID{Name: "s"}}, Prefix: names.Public{Name: "mcp__s"}})
	return offer, reader.Findings
}

func TestToolRepairs(t *testing.T) {
	for item, want := range map[string]struct {
		schema   string
		readOnly bool
		findings int
	}{
		`{"name":"a","inputSchema":{"z":1, "a":9007199254740993},"icons":"odd","description":null}`: {`{"z":1,"a":9007199254740993}`, false, 0},
		`{"name":"a","inputSchema":{},"annotations":{"readOnlyHint":true}}`:                         {`{}`, true, 0},
		`{"name":"a","inputSchema":{},"annotations":{"readOnlyHint":"true"}}`:                       {`{}`, true, 1},
		`{"name":"a","inputSchema":{},"annotations":{"readOnlyHint":1}}`:                            {`{}`, false, 0},
		`{"name":"a","inputSchema":{},"annotations":[]}`:                                            {`{}`, false, 1},
		`{"name":"a","inputSchema":"{\"type\":\"object\",\"a\":1}"}`:                                {`{"type":"object","a":1}`, false, 1},
		`{"name":"a","inputSchema":null}`:                                                           {`{"type":"object"}`, false, 1},
	} {
		offer, findings := read(item)
		if tool := offer.Tools[0]; string(tool.InputSchema) != want.schema || tool.Hints.IsReadOnly() != want.readOnly || len(findings) != want.findings {
			t.Errorf("%s: %+v, %+v", item, tool, findings)
		}
	}
}

func TestExpand(t *testing.T) {
	const given = `{"path":"a b/c","file-name":"é","n":5,"none":null,"empty":"","odd":"%41%z+界"}`
	for template, want := range map[string]string{
		"f:///{path}": "f:///a%20b%2Fc", "f:///{+path}": "f:///a%20b/c", "f://my files/{file-name}": "f://my files/%C3%A9",
		"f://x{?none,n,absent}": "f://x?n=5", "f://x{?n}{&file-name}": "f://x?n=5&file-name=%C3%A9", "f://x{;n}": "f://x;n=5",
		"f://x{/path:1}{.n}": "f://x/a.5", "f://{unclosed": "f://{unclosed", "f://plain": "f://plain",
		"{odd}": "%2541%25z%2B%E7%95%8C", "{#odd,n}": "#%41%25z+%E7%95%8C,5", "{;empty,n}{?empty}": ";empty;n=5?empty=", "{/n,n*}": "/5/5",
	} {
		if got := listing.Expand(template, json.RawMessage(given)); got != want {
			t.Errorf("%s: %q", template, got)
		}
	}
}

func FuzzItems(f *testing.F) {
	f.Add(`{"name":"a b","uri":"a://1","uriTemplate":"a://{x}{?y*,z:3}{","arguments":[{"name":"q\"","required":"true"},5],"inputSchema":"{}"}`)
	f.Add(`{"name":5,"uriTemplate":"{}{,}{?}"}`)
	f.Fuzz(func(t *testing.T, item string) {
		if !json.Valid([]byte(item)) {
			return
		}
		offer, _ := read(item)
		if _, err := json.Marshal(offer); err != nil {
			t.Fatal(err)
		}
		for _, template := range offer.Templates {
			listing.Expand(template.URITemplate, json.RawMessage(`{"x":"1"}`))
		}
	})
}

func TestToolTitle(t *testing.T) {
	for item, want := range map[string]string{
		`{"name":"a","title":"Own","annotations":{"title":"Older"}}`: "Own", `{"name":"a","annotations":{"title":"Older"}}`: "Older",
	} {
		if offer, _ := read(item); offer.Tools[0].Title != want {
			t.Errorf("%s has the title %q", item, offer.Tools[0].Title)
		}
	}
}
