package models

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/bench/fixture"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
)

// The tools are those of real servers. The instructions are made up, at the
// lengths that servers use: from one line to the most that a server may have.
func TestTheFirstRequestIsSmallWithEveryCatalogue(t *testing.T) {
	const limit, advice = 8000, "Call a \"list\" tool before a \"get\" tool.\n"
	servers, i := map[string]model.Entry{}, 0
	catalogs := llmtest.Catalogs(t)
	for _, name := range slices.Sorted(maps.Keys(catalogs)) {
		i++
		server := &fixture.Server{Instructions: "About " + name + ". " + strings.Repeat(advice, i*i/3)}
		for _, tool := range catalogs[name] {
			var schema bytes.Buffer
			if err := json.Compact(&schema, tool.Schema); err != nil {
				t.Fatal(err)
			}
			server.AddTool(tool.Name, tool.Description, schema.String(), "Called.")
		}
		servers[name] = server.Serve(t, model.TransportHTTP)
	}
	declared, _ := json.Marshal(map[string]map[string]model.Entry{"mcpServers": servers})

	endpoint := llmtest.New(t, func(r llmtest.Request) llmtest.Reply {
		if r.Results() == nil {
			return llmtest.Call("search_mcp_tools", `{"query":"playwright browser_click"}`)
		}
		return llmtest.Reply{Text: "Done."}
	})
	home := homeWith(t, endpoint)
	file := home.Write("servers.json", string(declared))
	for _, api := range apis { // the first run has no remembered definitions
		before := len(endpoint.Requests())
		home.MustRun("-p", "Click the button.", "-m", api+"/m", "--mcp-config", file)
		first, second := endpoint.Requests()[before], endpoint.Requests()[before+1]
		if t.Logf("%s: %d bytes", api, len(first.Body)); len(first.Body) >= limit {
			t.Errorf("the first request is %s", first.Body)
		}
		for name, tools := range catalogs {
			if !strings.Contains(first.System, fmt.Sprintf("- %s (%d tools)", name, len(tools))) {
				t.Errorf("%s is missing from the index:\n%s", name, first.System)
			}
		}
		if !strings.Contains(second.Results()[0], "mcp__playwright__browser_click") || bytes.Count(second.Body, []byte("About playwright.")) != 1 {
			t.Errorf("%s: the search must bring the tool and its server's guidance: %s", api, second.Body)
		}
	}
}
