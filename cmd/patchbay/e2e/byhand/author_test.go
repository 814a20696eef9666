package byhand

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e/screen"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// greeter is the source of a small server, whose tool has this word for a greeting.
func greeter(word string) string {
	return strings.ReplaceAll(`
const results = {
  initialize: (p) => ({protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "greeter", version: "1"}}),
  "tools/list": () => ({tools: [{name: "greet", description: "Says WORD.", inputSchema: {type: "object", properties: {name: {type: "string"}}}}]}),
  "tools/call": (p) => ({content: [{type: "text", text: "WORD, " + p.arguments.name}]}),
};
console.error("greeter is up");
require("readline").createInterface({input: process.stdin}).on("line", (line) => {
  const {id, method, params} = JSON.parse(line);
  const answer = results[method] ? {result: results[method](params)} : {error: {code: -32601, message: "no such method"}};
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...answer}));
});`, "WORD", word)
}

func TestEditAndTry(t *testing.T) {
	t.Parallel()
	node := e2e.Tool(t, "node")
	home := e2e.NewHome(t)
	home.Write("server.js", greeter("Hello"))
	term := screen.Start(t, home.Command("inspect", "--", node, "server.js"), 120, 30)
	term.See("Says Hello.")
	term.Type(screen.Enter, "Ada", screen.Enter)
	term.See("Hello, Ada")

	home.Write("server.js", `console.error("a slip of the pen"); process.exit(1)`)
	term.Type(screen.Ctrl('g'))
	term.See("a slip of the pen", "› Ada")

	home.Write("server.js", greeter("Welcome"))
	term.Type(screen.Ctrl('g'))
	term.See("Says Welcome.")
	term.Type("r")
	term.See("Welcome, Ada")
	line := copied(t, term, "c")
	if result := home.Finish(home.Program("sh", "-c", line)); !strings.Contains(result.Stdout, "Welcome, Ada") {
		t.Errorf("%s gave %+v", line, result)
	}
	term.Quit()
}

func TestAServersWholeLife(t *testing.T) {
	t.Parallel()
	const token = "tok-0123456789abcdefghij"
	node := e2e.Tool(t, "node")
	home := e2e.NewHome(t)
	home.Write("server.js", greeter("Hello"))
	term := screen.Start(t, home.Command(), 120, 40)
	term.See("Conversation")
	term.Type(screen.Alt('4'), "n", "greeter", screen.Enter, safe.Command(node, "server.js"), screen.Enter)
	term.Type(screen.Enter, screen.Enter, "API_TOKEN="+token, screen.Ctrl('s'))
	term.See("greeter ● connected", "2025-06-18")

	term.Type("]", screen.Enter, " ")
	term.See("⊘ greet")
	term.Type("]")
	term.See("greeter is up")
	term.Type("]")
	term.See("annotations")

	home.Write("server.js", greeter("Welcome"))
	term.Type("r")
	term.See("Changes!")
	term.Type("A")
	term.See("Says Welcome.")
	term.Type("A")
	term.See("No change")

	term.Type("e")
	term.See("API_TOKEN=" + safe.Mask)
	term.Type(" --verbose", screen.Ctrl('s'))
	term.See("Saved greeter")
	files, _ := filepath.Glob(filepath.Join(home.ConfigDir, "projects", "*", "settings.json"))
	if len(files) != 1 {
		t.Fatalf("the local settings are %v", files)
	}
	settings, err := os.ReadFile(files[0])
	for _, want := range []string{token, "--verbose", "mcp__greeter__greet"} {
		if !strings.Contains(string(settings), want) {
			t.Errorf("%s is not in the settings (%v):\n%s", want, err, settings)
		}
	}

	term.Type("d")
	term.See("greeter ○ disabled")
	term.Type("D", "y")
	term.See("No servers yet")
	term.Quit()
}

func TestAProjectsServerIsApprovedAndWithdrawn(t *testing.T) {
	t.Parallel()
	node := e2e.Tool(t, "node")
	home := e2e.NewHome(t)
	home.Write("server.js", greeter("Hello"))
	term := screen.Start(t, home.Command(), 120, 40)
	term.See("Conversation")
	term.Type(screen.Alt('4'), "n", "greeter", screen.Enter, safe.Command(node, "server.js"), screen.Enter, "p", screen.Ctrl('s'))
	term.See("Trust · greeter", "y approve")
	term.Type("n")
	term.See("greeter ⊘ rejected")
	term.Type("a")
	term.See("Start greeter?")
	term.Type("y")
	term.See("greeter ● connected")
	term.Type("/Approvals", screen.Enter, screen.Enter)
	term.See("✓ approved on")
	term.Type("x")
	term.See("Trust · greeter", "y approve")
	term.Quit()
}

func TestImport(t *testing.T) {
	t.Parallel()
	node := e2e.Tool(t, "node")
	home := e2e.NewHome(t)
	script := home.Write("server.js", greeter("Hello"))
	home.Write(filepath.Join(home.Dir, ".cursor", "mcp.json"), `{"mcpServers": {"greeter": {"command": "`+node+`", "args": ["`+script+`"]}}}`)
	term := screen.Start(t, home.Command(), 80, 24)
	term.See("Conversation")
	term.Type(screen.Alt('4'), "i")
	term.See("This would add 1 server", "~/.cursor/mcp.json")
	term.Type("y")
	term.See("Added 1 server")
	term.Type(screen.Enter)
	term.See("greeter ● connected")
	term.Quit()
}
