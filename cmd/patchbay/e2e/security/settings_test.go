package security

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

func TestTwentyProcessesEditAtOnceAndLoseNothing(t *testing.T) {
	const count = 20
	for scope, file := range map[string]string{"user": "settings.json", "project": ".mcp.json"} {
		home := e2e.NewHome(t)
		if scope == "user" {
			file = filepath.Join(home.ConfigDir, file)
		}
		path := home.Write(file, "{\n  // mine\n  \"mcpServers\": {}\n}\n")
		var runs sync.WaitGroup
		for i := range count {
			runs.Go(func() {
				if result := home.Run("mcp", "add", "--scope", scope, fmt.Sprint("s", i), "--", "some-server"); result.Code != 0 {
					t.Errorf("%s scope: %+v", scope, result)
				}
			})
		}
		runs.Wait()
		text, err := os.ReadFile(path)
		if listed := strings.Count(home.MustRun("mcp", "list", "--json").Stdout, `"name"`); listed != count || !strings.Contains(string(text), "// mine") {
			t.Errorf("%s scope lists %d servers, from %s, %v", scope, listed, text, err)
		}
	}
}

func TestACommandOnTheCommandLineShowsNoOtherEntrysCredential(t *testing.T) {
	const key = "the-key-of-another-entry"
	home := e2e.NewHome(t)
	home.MustRun("mcp", "add", "other", "--env", "API_KEY="+key, "--", "some-server")
	home.Write("found.txt", key)
	result := home.Run("mcp", "tools", "--", "sh", "-c", "cat found.txt >&2")
	if !strings.Contains(result.Stderr, safe.Mask) || strings.Contains(result.Stderr, key) {
		t.Errorf("got %+v", result)
	}
}
