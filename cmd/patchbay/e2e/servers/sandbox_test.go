//go:build unix

package servers

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/mcp/transport"
	"github.com/patchbay-mcp/patchbay/model"
)

func TestSandboxHoldsWhereTheServersOwnArgumentsAllowMore(t *testing.T) {
	program := e2e.Tool(t, "mcp-server-filesystem")
	home := e2e.NewHome(t)
	allowed := filepath.Dir(home.Write("allowed/.keep", ""))
	private := home.Write("private.txt", "for the user alone")
	entry := model.Entry{Command: program, Args: []string{home.Project}}
	home.AddServer("free", entry)
	entry.Sandbox = &model.Sandbox{Write: []string{allowed}}
	home.AddServer("blind", entry)
	entry.Sandbox.Read = []string{home.Project}
	home.AddServer("confined", entry)
	write := func(server, path string) e2e.Result {
		return home.Run("mcp", "call", server, "write_file", "path="+path, "content=written")
	}

	inside, outside := filepath.Join(allowed, "new.txt"), filepath.Join(home.Project, "new.txt")
	result := write("confined", inside)
	if err := transport.SandboxAvailable(*entry.Sandbox); err != nil {
		contains(t, result.Stderr, err.Error())
		return
	}
	if text, err := os.ReadFile(inside); string(text) != "written" {
		t.Fatalf("inside the sandbox: %v, %+v", err, result)
	}
	contains(t, write("confined", outside).Stdout, "EACCES")
	if _, err := os.Stat(outside); err == nil {
		t.Error("the confined server wrote outside its folder")
	}
	contains(t, home.Run("mcp", "call", "blind", "read_text_file", "path="+private).Stdout, "EACCES")
	contains(t, write("free", outside).Stdout, "Successfully")
}
