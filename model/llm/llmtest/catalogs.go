package llmtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

// Catalogs returns the recorded tools of real servers, by server, with names and
// schemas as they were sent. It skips the test where the outside data is absent.
func Catalogs(t testing.TB) map[string][]model.ToolSpec {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(modeltest.Shared(t, "data/catalogs"), "*.json"))
	if len(files) == 0 {
		t.Fatal("there are no catalogues")
	}
	catalogs := map[string][]model.ToolSpec{}
	for _, file := range files {
		var listed struct{ Tools []model.ToolSpec }
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &listed)
		}
		if err != nil || len(listed.Tools) == 0 {
			t.Fatalf("%s lists no tools: %v", file, err)
		}
		catalogs[strings.TrimSuffix(filepath.Base(file), ".json")] = listed.Tools
	}
	return catalogs
}
