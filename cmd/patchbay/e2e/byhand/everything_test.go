package byhand

import (
	"encoding/base64"
	"regexp"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e/screen"
	"github.com/patchbay-mcp/patchbay/model"
)

// onCatalog opens the workbench on server-everything, in Catalog.
func onCatalog(t *testing.T) (*e2e.Home, *screen.Terminal) {
	server := e2e.Tool(t, "mcp-server-everything")
	home := e2e.NewHome(t)
	home.AddServer("everything", model.Entry{Command: server})
	term := screen.Start(t, home.Command(), 140, 40)
	term.See("everything")
	term.Type(screen.Alt('2'))
	term.See("ƒ trigger-elicitation-request")
	return home, term
}

func open(term *screen.Terminal, name string) {
	term.Type("/", screen.Ctrl('u'), name, screen.Enter, screen.Enter)
}

// copied presses a key, and returns what it puts on the terminal's clipboard.
func copied(t *testing.T, term *screen.Terminal, key string) string {
	t.Helper()
	sequence, from := regexp.MustCompile("\x1b]52;c;([^\a]*)\a"), len(term.Output())
	term.Type(key)
	term.Until("a copy", func() bool { return sequence.MatchString(term.Output()[from:]) })
	text, err := base64.StdEncoding.DecodeString(sequence.FindStringSubmatch(term.Output()[from:])[1])
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFindFillAnswerAndReplay(t *testing.T) {
	t.Parallel()
	_, term := onCatalog(t)
	open(term, "get-sum")
	term.Type("2", screen.Enter, "x", screen.Ctrl('s'))
	term.See("✗ must be a number")
	term.Type(screen.Backspace, "40", screen.Ctrl('s'))
	term.See("The sum of 2 and 40 is 42")

	term.Type("t", "r")
	term.See("Send again", `"b": 40`)
	term.Type(screen.Up, screen.Up, screen.Ctrl('e'), "0", screen.Ctrl('s'))
	term.See("The sum of 2 and 400 is 402")

	term.Type("2", screen.Esc)
	open(term, "trigger-elicitation-request")
	term.Type(screen.Ctrl('s'))
	term.See("Please provide inputs", "ctrl+d decline")
	term.Type("Ada Lovelace", screen.Ctrl('s'))
	term.See("✓ done", "Name: Ada Lovelace")

	term.Type("t")
	term.See("one call", "elicitation/create")
	term.Type("r")
	term.See("Send again")
	term.Type(screen.Ctrl('s'))
	term.See("Please provide inputs", "ctrl+d decline")
	term.Type("林徽因", screen.Ctrl('s'))
	term.See("everything answered tools/call", "林徽因")
	term.Quit()
}

func TestACopiedCommandAndASavedPipelineRun(t *testing.T) {
	t.Parallel()
	const message = `it's "$HOME" {{ .x }} 你好`
	home, term := onCatalog(t)
	open(term, "echo")
	term.Type(message, screen.Enter)
	term.See("Echo: it's")
	line := copied(t, term, "c")
	if result := home.Finish(home.Program("sh", "-c", line)); !strings.Contains(result.Stdout, "Echo: "+message) {
		t.Errorf("%s gave %+v", line, result)
	}
	term.Type("p", "smoke", screen.Enter)
	term.See("Saved")
	term.Quit()
	home.MustRun("pipeline", "run", "smoke", "--allowed-tools", "mcp__everything")
}

func TestProgressCancellationAndCompletion(t *testing.T) {
	t.Parallel()
	_, term := onCatalog(t)
	open(term, "trigger-long-running-operation")
	term.Type("600", screen.Enter, "6000", screen.Enter)
	term.See("/6000")
	term.Type("x")
	term.See("⊘ cancelled")
	term.Type("t")
	term.See("← progress")
	term.Type("G")
	term.See("→ cancelled")

	term.Type("2", screen.Esc)
	open(term, "completable-prompt")
	term.Type("Eng")
	term.Gone("↳ Sales")
	term.See("↳ Engineering")
	term.Type(screen.Down, screen.Tab)
	term.See("↳ Alice")
	term.Type(screen.Down, screen.Enter, screen.Enter)
	term.See("✓ done", "promote Alice")
	term.Quit()
}

func TestWatchAResource(t *testing.T) {
	t.Parallel()
	_, term := onCatalog(t)
	term.Type("/architecture", screen.Enter, "w")
	term.See("◉ watching", "0 changes")
	term.Type(screen.Esc)
	open(term, "toggle-subscriber-updates")
	term.Type(screen.Ctrl('s'))
	term.See("✓ done")
	term.Type(screen.Esc, "/", screen.Ctrl('u'), "architecture", screen.Enter)
	term.See("◉ watching")
	term.Gone("0 changes")
	term.Quit()
}
