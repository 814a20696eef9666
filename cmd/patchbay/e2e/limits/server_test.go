//go:build unix

package limits_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/bench/fixture"
	"github.com/patchbay-mcp/patchbay/mcp/conn"
	"github.com/patchbay-mcp/patchbay/mcp/content"
	"github.com/patchbay-mcp/patchbay/mcp/skills"
	"github.com/patchbay-mcp/patchbay/mcp/transport"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
)

func TestMessageSize(t *testing.T) {
	filling := []byte(strings.Repeat("x", model.MaxMessageBytes))
	for _, kind := range fixture.Transports() {
		around(t, string(kind), model.MaxMessageBytes, func(u *user, size int, past bool) {
			var calls atomic.Int32
			u.declare("lab", tool("still here", func(r fixture.Request) bool {
				head, tail := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"`, r.ID), []byte(`"}]}}`)
				first := calls.Add(1) == 1
				if first {
					r.Send(net.Buffers{head, filling[:size-len(head)-len(tail)], tail})
				}
				return first
			}).Serve(u.t, kind))
			last, _ := u.ask(llmtest.Call(labTool+"work", "{}"), llmtest.Call(labTool+"work", "{}"))
			u.holds(past, last.Results()[0], "larger than the limit of 64 MiB")
			u.holds(!past, last.Results()[0], "The whole is artifact")
			u.holds(true, last.Results()[1], "still here")
		})
	}
}

func TestMessageNesting(t *testing.T) {
	around(t, "levels", model.MaxNesting, func(u *user, size int, past bool) {
		const envelopeLevels = 3
		server := tool("", nil)
		server.SetResult("work", `{"content":[],"structuredContent":{"deep":%s}}`, nested(size-envelopeLevels))
		u.lab(server)
		u.outcome(past, u.run("mcp", "call", "lab", "work"), "deep", 1, "200 levels")
	})
}

func TestListLength(t *testing.T) {
	for list, add := range map[string]func(*fixture.Server, string){
		"tools":     func(s *fixture.Server, name string) { s.AddTool(name, "Works.", anyObject, "") },
		"resources": func(s *fixture.Server, name string) { s.AddResource("lab://"+name, "", "") },
		"prompts":   func(s *fixture.Server, name string) { s.AddPrompt(name, "", "") },
		"skills":    func(s *fixture.Server, name string) { s.AddSkill(name, "Helps.", "") },
	} {
		around(t, list, model.MaxListItems, func(u *user, size int, past bool) {
			server := &fixture.Server{}
			for i := range size {
				add(server, fmt.Sprint("item", i))
			}
			u.lab(server)
			u.listed(past, model.MaxListItems, "more than 20000 items", "mcp", list, "lab")
		})
	}
}

// listed expects so many items, and past a limit a warning.
func (u *user) listed(past bool, count int, warning string, args ...string) {
	u.t.Helper()
	result := u.run(append(args, "--json")...)
	u.works(result, "[")
	var items []json.RawMessage
	u.must(json.Unmarshal([]byte(result.Stdout), &items))
	u.count("items", len(items), count)
	u.holds(past, result.Stderr, warning)
}

func TestListWithoutEnd(t *testing.T) {
	for warning, item := range map[string]func(page int) string{
		"never ends":         func(int) string { return `{"name":"same"}` },
		"larger than 64 MiB": func(page int) string { return fmt.Sprintf(`{"name":"p%d"%s}`, page, padded("", 4<<20)) },
	} {
		t.Run(warning, func(t *testing.T) {
			u := newUser(t)
			u.lab(&fixture.Server{Intercept: func(r fixture.Request) bool {
				if page, _ := strconv.Atoi(r.Params.Cursor); r.Method == "prompts/list" {
					r.Answer(fmt.Appendf(nil, `{"prompts":[%s],"nextCursor":"%d"}`, item(page), page+1))
				}
				return r.Method == "prompts/list"
			}})
			result := u.run("mcp", "prompts", "lab")
			u.works(result, "/"+labTool)
			u.holds(true, result.Stderr, warning)
		})
	}
}

func TestSkillsAmongResources(t *testing.T) {
	around(t, "skills", skills.MaxRead, func(u *user, size int, past bool) {
		server := &fixture.Server{}
		for i := range size {
			server.AddResource(fmt.Sprintf("skill://s%d/SKILL.md", i), "", "Helps.")
		}
		u.lab(server)
		u.listed(past, skills.MaxRead, "only the first 500", "mcp", "skills", "lab")
	})
}

func TestPartsOfOneResult(t *testing.T) {
	const text, image = `{"type":"text","text":"a"}`, `{"type":"image","mimeType":"image/png","data":"AAAA"}`
	try := func(verb, list, part string) func(*user, int, bool) {
		return func(u *user, size int, past bool) {
			server := tool("", nil)
			server.AddPrompt("work", "", "")
			server.SetResult("work", `{%q:[%s%s]}`, list, strings.Repeat(part+",", size-1), part)
			u.lab(server)
			result := u.run("mcp", verb, "lab", "work")
			u.works(result, "")
			u.holds(past, result.Stdout, "too many parts")
		}
	}
	around(t, "blocks", content.MaxParts, try("call", "content", text))
	around(t, "files", content.MaxFiles, try("call", "content", image))
	around(t, "files of a prompt", content.MaxFiles, try("prompt", "messages", `{"role":"user","content":`+image+`}`))
	t.Run("millions", func(t *testing.T) { try("call", "content", "0")(newUser(t), 10_000_000, true) })
}

func TestNotificationRate(t *testing.T) {
	// How many arrive within one second depends on the machine, so the flood is far past the limit.
	for count, past := range map[int]bool{conn.MaxNotifications: false, 25 * conn.MaxNotifications: true} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			u := newUser(t)
			u.lab(tool("calm", func(r fixture.Request) bool {
				for range count {
					r.Notify("notifications/message", `{"level":"info","data":"busy"}`)
				}
				return false
			}))
			result := u.run("mcp", "call", "lab", "work")
			u.works(result, "calm")
			u.holds(past, result.Stderr, "more than 2000 notifications")
		})
	}
}

func TestStderrWithoutEnd(t *testing.T) {
	u := newUser(t)
	entry := tool("heard", reporting(t, 50)).Serve(t, model.TransportStdio)
	u.declare("lab", model.Entry{Command: "sh", Args: append([]string{"-c", `yes >&2 & exec "$0" "$@"`, entry.Command}, entry.Args...)})
	u.works(u.run("mcp", "call", "lab", "work"), "heard")
}

func TestFrameInTheTrace(t *testing.T) {
	around(t, "bytes", transport.MaxFrameBytes, func(u *user, size int, past bool) {
		u.lab(tool("", func(r fixture.Request) bool {
			r.Send(net.Buffers{[]byte(padded(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"content":[]}`, r.ID), size-1) + "}")})
			return true
		}))
		path := u.Write("trace.jsonl", "")
		u.works(u.run("mcp", "call", "lab", "work", "--trace", path), "")
		trace, err := os.ReadFile(path)
		u.must(err)
		u.holds(past, string(trace), `"clipped":true`)
	})
}

func TestInputRounds(t *testing.T) {
	around(t, "rounds", conn.MaxInputRounds, func(u *user, size int, past bool) {
		var rounds atomic.Int64
		u.lab(tool("enough", func(r fixture.Request) bool {
			asks := rounds.Add(1) <= int64(size)
			if asks {
				r.Answer([]byte(`{"resultType":"input_required","inputRequests":{"where":{"method":"roots/list"}}}`))
			}
			return asks
		}))
		u.outcome(past, u.run("mcp", "call", "lab", "work"), "enough", 1, "asked for more input 21 times")
	})
}
