package catalog

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

const typed = `{"properties":{"s":{"type":"string"},"n":{"type":"integer"}}}`

func tool(name string) *item {
	return &item{itemID: itemID{model.RequestTool, "srv", name}, use: "mcp__srv__public", schema: json.RawMessage(typed)}
}

func TestCommandLine(t *testing.T) {
	named := model.Declaration{ID: model.ServerID{Name: "srv"}}
	program := model.Declaration{Transient: true, Entry: model.Entry{Command: "node", Args: []string{"my server.js"}, Env: map[string]string{"A": "1"}}}
	address := model.Declaration{Transient: true, Entry: model.Entry{Type: model.TransportSSE, URL: "http://localhost/sse?a&b"}}
	for _, c := range []struct {
		server          model.Declaration
		item            *item
		arguments, want string
	}{
		{named, tool("t"), `{"s":"007","n":9007199254740993}`, `call srv t s=007 n=9007199254740993`},
		{named, tool("t"), `{"s":"$(rm) ; x"}`, `call srv t 's=$(rm) ; x'`},
		{named, tool("t"), `{"other":"1"}`, `call srv t '{"other":"1"}'`},
		{named, tool("t"), `{"s":"a\nb"}`, `call srv t '{"s":"a\nb"}'`},
		{named, tool("--help"), `{}`, `call srv mcp__srv__public`},
		{program, tool("t"), `{"n":1}`, `call t n=1 --env A=1 -- node 'my server.js'`},
		{address, tool("t"), `{}`, `call 'http://localhost/sse?a&b' t --transport sse`},
		{named, &item{itemID: itemID{model.RequestResource, "srv", "file:///a b"}}, `{}`, `read srv 'file:///a b'`},
	} {
		if got := commandLine(c.server, c.item, json.RawMessage(c.arguments), false); got != "patchbay mcp "+c.want {
			t.Errorf("%s gives\n%s, want\npatchbay mcp %s", c.arguments, got, c.want)
		}
	}
}

func TestAShellReadsTheArgumentsBack(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no POSIX shell")
	}
	texts := rapid.StringOf(rapid.RuneFrom([]rune("a1 '\"\\$*=-{}\n\x1b\u202e界")))
	rapid.Check(t, func(r *rapid.T) {
		var members schema.Members
		for _, name := range rapid.SliceOfN(rapid.OneOf(rapid.Just("s"), texts), 0, 3).Draw(r, "names") {
			members.Set(name, schema.Quote(texts.Draw(r, "text")))
		}
		line := commandLine(model.Declaration{ID: model.ServerID{Name: "srv"}}, tool("t"), members.JSON(), false)
		output, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\0' `+line).Output()
		if err != nil || safe.Text(line) != line {
			r.Fatalf("%q is not a clean command: %v", line, err)
		}
		words := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
		again, err := schema.Parse(json.RawMessage(typed)).Arguments(words[5:])
		if err != nil || string(safe.JSON(again)) != string(safe.JSON(members.JSON())) {
			r.Fatalf("%s reads back as %s (%v), want %s", line, again, err, members.JSON())
		}
	})
}
