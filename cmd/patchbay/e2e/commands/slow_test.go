//go:build unix

package commands

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
)

func TestAServerThatIsSlowToStart(t *testing.T) {
	home := e2e.NewHome(t)
	arrange := func(delaySeconds, waitMilliseconds string) {
		home.Write("delay", delaySeconds)
		home.Write(filepath.Join(home.ConfigDir, "settings.json"), `{"limits": {"startWait": `+waitMilliseconds+`},
			"mcpServers": {"slow": {"command": "sh", "args": ["-c", "sleep $(cat delay); exec patchbay demo serve reviewer"]}}}`)
	}
	arrange("0", "100000")
	holds(t, home.MustRun("mcp", "search", "security").Stdout, "mcp__slow__review")

	arrange("1000", "100")
	if result := home.MustRun("mcp", "search", "security"); result.Stdout != "" || !strings.Contains(result.Stderr, "still connecting") {
		t.Errorf("a search found the remembered tools of a server that is not up: %+v", result)
	}

	// A check gives it the whole wait again.
	arrange("1", "100000")
	holds(t, home.MustRun("mcp", "list", "--check").Stdout, "connected")
}
