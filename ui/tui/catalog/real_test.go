package catalog_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

func TestEveryRealToolHasAPreviewAndAForm(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(modeltest.Shared(t, "data/catalogs"), "*.json"))
	if len(files) == 0 {
		t.Fatal("there are no catalogues")
	}
	for _, file := range files {
		var listing struct {
			Tools []struct {
				Name, Description string
				InputSchema       json.RawMessage
			}
		}
		if text, err := os.ReadFile(file); err != nil || json.Unmarshal(text, &listing) != nil {
			t.Fatalf("%s cannot be read: %v", file, err)
		}
		var tools []modeltest.Tool
		for _, tool := range listing.Tools {
			tools = append(tools, modeltest.Tool{Name: tool.Name, Description: tool.Description, Schema: string(tool.InputSchema)})
		}
		h := modeltest.NewHost()
		h.Connect("real", tools...)
		d, _ := start(t, h, "")
		d.Resize(80, 24)
		for range tools {
			d.See("ƒ tool · real")
			d.CheckFit()
			d.Press("enter", "pgdown", "ctrl+r", "ctrl+r")
			d.See("ctrl+s run", "ctrl+r raw JSON")
			d.CheckFit()
			d.Press("esc", "down")
		}
	}
}
