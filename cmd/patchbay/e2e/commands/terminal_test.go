//go:build unix

package commands

import (
	"os"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e/screen"
	"github.com/patchbay-mcp/patchbay/model"
)

func TestFormOnATerminal(t *testing.T) {
	home, _ := demoHome(t, model.APIChat, reviewing)
	terminal := screen.Start(t, home.Command("mcp", "call", "deployer", "deploy", "name=prod-vpc"), 140, 30)
	for _, step := range [][2]string{
		{"Strategy (", "blue-green"}, {"Replicas (", "40"}, {"must be at most 9", "4"}, {"Notify (", ""}, {"Roll back", ""}, {"Send it?", "y"},
	} {
		terminal.See(step[0])
		terminal.Type(step[1] + "\r")
	}
	terminal.See("blue-green, 4 replicas")
}

func TestImportAsksOnATerminal(t *testing.T) {
	home := e2e.NewHome(t)
	file := home.Write(home.Dir+"/other.json", `{"mcpServers": {"theirs": {"command": "true"}}}`)
	for _, c := range []struct {
		keys           string
		code, imported int
	}{{screen.Ctrl('c'), 130, 0}, {screen.Ctrl('d'), 0, 0}, {"\r", 0, 0}, {"y\r", 0, 1}} {
		// The shell takes the first line, and leaves a "y" that was typed before the question.
		terminal := screen.Start(t, home.Program("sh", "-c", `read -r line; exec patchbay mcp import "$0"`, file), 140, 30)
		terminal.Type("go\ry\r")
		terminal.See("is ignored", "Import these?")
		terminal.Type(c.keys)
		if code, imported := terminal.Exit(), strings.Count(home.MustRun("mcp", "list").Stdout, "theirs"); code != c.code || imported != c.imported {
			t.Errorf("%q: exit %d, and %d imported", c.keys, code, imported)
		}
	}
}

func TestInterruptAtAQuestion(t *testing.T) {
	home, _ := demoHome(t, model.APIChat, reviewing)
	home.Write("confirm.yaml", "steps: [{confirm: Shall we}]")
	home.Write("deploy.yaml", "steps: [{call: mcp__deployer__deploy, with: {name: prod-vpc}}]")
	for prompt, args := range map[string]string{
		"Strategy (": "mcp call deployer deploy name=prod-vpc", "Open it": "mcp call deployer approve_budget name=prod-vpc",
		"[y/N]": "pipeline run confirm.yaml", "Run it?": "pipeline run deploy.yaml",
	} {
		terminal := screen.Start(t, home.Command(strings.Fields(args)...), 140, 30)
		terminal.See(prompt)
		terminal.Type(screen.Ctrl('c'))
		if code := terminal.Exit(); code != 130 {
			t.Errorf("%s: exit %d\n%s", args, code, terminal.Text())
		}
	}
}

func TestAReaderThatLeavesGetsNoMessageAndNoLitter(t *testing.T) {
	home, _ := demoHome(t, model.APIChat, reviewing)
	temporary := t.TempDir()
	home.Env = append(home.Env, "TMPDIR="+temporary)
	for _, args := range []string{"demo", "mcp tools", "-p go --output-format stream-json"} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_ = reader.Close()
		var stderr strings.Builder
		command := home.Command(strings.Fields(args)...)
		command.Stdout, command.Stderr = writer, &stderr
		_ = command.Run()
		_ = writer.Close()
		if left, _ := os.ReadDir(temporary); command.ProcessState.ExitCode() != 1 || stderr.Len()+len(left) > 0 {
			t.Errorf("%s: %v, said %q and left %v", args, command.ProcessState, stderr.String(), left)
		}
	}
}
