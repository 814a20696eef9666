//go:build unix

package limits_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/bench/fixture"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

const cutMark = "[cut at "

func TestInlineText(t *testing.T) {
	around(t, "characters", model.DefaultLimits().InlineChars, func(u *user, size int, past bool) {
		u.lab(tool(wide(size), nil))
		last, _ := u.ask(llmtest.Call(labTool+"work", "{}"))
		u.holds(!past, last.Last().Text, wide(size))
		u.holds(past, last.Last().Text, "read_artifact")
	})
	around(t, "characters of a built-in tool", model.DefaultLimits().InlineChars, func(u *user, size int, past bool) {
		const row = `{"server":"lab","uri":"lab://a","name":"%s"}`
		name := wide(size - len(fmt.Sprintf(row, "")))
		u.lab(&fixture.Server{Resources: append(tool("", nil).Resources, fmt.Appendf(nil, row, name))})
		last, _ := u.ask(llmtest.Call("list_mcp_resources", "{}"))
		u.holds(!past, last.Last().Text, name)
		u.holds(past, last.Last().Text, "read_artifact")
	})
}

func manyTools(count int, description string) *fixture.Server {
	server := &fixture.Server{}
	for i := range count {
		server.AddTool(fmt.Sprintf("t%03d", i), description, anyObject, "")
	}
	return server
}

func (u *user) offersDirectly(want bool) (stderr string) {
	u.t.Helper()
	last, stderr := u.ask()
	if last.Offers(labTool+"t000") != want || !want && !last.Offers("search_mcp_tools") {
		u.t.Errorf("the model was offered %.200s", strings.Join(last.ToolNames(), " "))
	}
	return stderr
}

func TestToolsOfferedDirectly(t *testing.T) {
	around(t, "tools", model.DefaultLimits().DirectTools, func(u *user, size int, past bool) {
		u.lab(manyTools(size, "Works."))
		u.offersDirectly(!past)
	})
	around(t, "bytes", model.DefaultLimits().DirectToolBytes, func(u *user, size int, past bool) {
		const tools = 16
		bare := len(labTool+"t000") + len(schema.Normalize([]byte(anyObject)))
		server := manyTools(tools-1, strings.Repeat("x", size/tools-bare))
		server.AddTool("last", strings.Repeat("x", size/tools+size%tools-bare), anyObject, "")
		u.lab(server)
		u.offersDirectly(!past)
	})
	around(t, "alwaysLoad", 112, func(u *user, size int, past bool) {
		entry := manyTools(size, "Works.").Serve(u.t, model.TransportHTTP)
		entry.AlwaysLoad = true
		u.declare("lab", entry)
		u.holds(past, u.offersDirectly(!past), "at most 112 MCP tools")
	})
}

// cut expects the model to get all of a text of wide characters, or as many as the limit and a mark.
func (u *user) cut(past bool, text string, limit int) {
	u.t.Helper()
	u.count("characters", strings.Count(text, wide(1)), limit)
	u.holds(past, text, cutMark)
}

func TestToolDescription(t *testing.T) {
	around(t, "characters", model.MaxToolDescriptionChars, func(u *user, size int, past bool) {
		u.lab(manyTools(1, wide(size)))
		last, _ := u.ask()
		u.cut(past, string(last.Body), model.MaxToolDescriptionChars)
		u.holds(past, u.run("mcp", "lint", "lab").Stdout, "description_long")
	})
}

func TestInstructions(t *testing.T) {
	try := func(servers, limit int) func(*user, int, bool) {
		return func(u *user, size int, past bool) {
			for i := range servers {
				server := tool("", nil)
				server.Instructions = wide((size + i) / servers)
				u.declare(fmt.Sprint("lab", i), server.Serve(u.t, model.TransportHTTP))
			}
			last, stderr := u.ask()
			u.cut(past, last.System, limit)
			u.holds(past, stderr, "the limits are 2000 a server and 8000 in all")
		}
	}
	around(t, "of one", model.MaxServerInstructions, try(1, model.MaxServerInstructions))
	around(t, "of all", model.MaxAllInstructions, try(5, model.MaxAllInstructions))
}

func TestRemoteSkill(t *testing.T) {
	load := func(u *user, description, body string) string {
		server := &fixture.Server{}
		server.AddSkill("guide", description, body)
		u.lab(server)
		last, _ := u.ask(llmtest.Call("skill", `{"name":"`+labTool+`guide"}`))
		return string(last.Body)
	}
	around(t, "description", model.MaxSkillDescriptionChars, func(u *user, size int, past bool) {
		u.cut(past, load(u, wide(size), "Look."), model.MaxSkillDescriptionChars)
	})
	around(t, "body", model.MaxSkillBodyChars, func(u *user, size int, past bool) {
		u.cut(past, load(u, "Helps.", wide(size)), model.MaxSkillBodyChars)
	})
}

func TestModelRequests(t *testing.T) {
	try := func(before llmtest.Reply, message string) func(*user, int, bool) {
		return func(u *user, size int, past bool) {
			u.lab(tool("more", nil))
			u.model(append(slices.Repeat([]llmtest.Reply{before}, size-1), llmtest.Reply{Text: "Done."})...)
			u.outcome(past, u.run("-p", "go", "--output-format", "json"), "Done.", 1, message)
		}
	}
	around(t, "for one message", model.DefaultLimits().MaxTurns, try(llmtest.Call(labTool+"work", "{}"), "raise --max-turns"))
	around(t, "attempts", 5, try(llmtest.Reply{Status: http.StatusServiceUnavailable, RetryAfter: "0", Text: "busy"}, "503"))
}

func TestLongRetryAfter(t *testing.T) {
	u := newUser(t)
	endpoint := u.model(llmtest.Reply{Status: http.StatusTooManyRequests, RetryAfter: "61", Text: "later"})
	u.refused(u.run("-p", "go"), 1, "later")
	u.count("requests", len(endpoint.Requests()), 1)
}

func TestImages(t *testing.T) {
	show := func(u *user, past bool, count, width, size int) {
		var file bytes.Buffer
		u.must(png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 1))))
		data := base64.StdEncoding.EncodeToString([]byte(padded(file.String(), max(size, file.Len()))))
		server := tool("", nil)
		server.SetResult("work", `{"content":[%s]}`, strings.Join(slices.Repeat([]string{`{"type":"image","mimeType":"image/png","data":"` + data + `"}`}, count), ","))
		u.lab(server)
		endpoint := u.model(llmtest.Call(labTool+"work", "{}"), llmtest.Reply{Text: "Done."})
		u.works(u.run("-p", "go", "--model", "openai/gpt-4o"), "Done.")
		if past {
			count--
		}
		u.count("images", len(endpoint.Requests()[1].Last().Images), count)
	}
	around(t, "bytes", 3_750_000, func(u *user, size int, past bool) { show(u, past, 1, 1, size) })
	around(t, "pixels", 8000, func(u *user, size int, past bool) { show(u, past, 1, size, 0) })
	around(t, "images", 20, func(u *user, size int, past bool) { show(u, past, size, 1, 0) })
}

func TestReplyWithoutEnd(t *testing.T) {
	u := newUser(t)
	piece := []byte(`data: {"choices":[{"delta":{"content":"` + strings.Repeat("again ", 10_000) + `"}}]}` + "\n\n")
	u.UseModel(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, err := w.Write(piece); err == nil; {
			_, err = w.Write(piece)
		}
	}))
	u.refused(u.run("-p", "go"), 1, "the reply passed")
}
