package screen_test

import (
	"fmt"
	"image/png"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e/screen"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
)

func withModel(t *testing.T, replies ...llmtest.Reply) (*e2e.Home, *llmtest.Server) {
	home, endpoint := e2e.NewHome(t), llmtest.New(t, llmtest.Replies(replies...))
	home.Env = append(home.Env, endpoint.Env(model.APIChat)...)
	return home, endpoint
}

// everythingOverHTTP starts server-everything on a free port, and returns its entry.
func everythingOverHTTP(t *testing.T, home *e2e.Home) model.Entry {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().(*net.TCPAddr)
	_ = listener.Close()
	server := home.Program(e2e.Tool(t, "mcp-server-everything"), "streamableHttp")
	server.Env = append([]string{fmt.Sprint("PORT=", address.Port)}, server.Env...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait() })
	e2e.Eventually(t, "the server listens", func() bool {
		connection, err := net.Dial("tcp", address.String())
		return err == nil && connection.Close() == nil
	})
	return model.Entry{Type: model.TransportHTTP, URL: "http://" + address.String() + "/mcp"}
}

func TestConversationWithServerEverything(t *testing.T) {
	for transport, entry := range map[string]func(*testing.T, *e2e.Home) model.Entry{
		"stdio": func(t *testing.T, _ *e2e.Home) model.Entry {
			return model.Entry{Command: e2e.Tool(t, "mcp-server-everything"), Args: []string{"stdio"}}
		},
		"http": everythingOverHTTP,
	} {
		t.Run(transport, func(t *testing.T) {
			e2e.Tools(t)
			home, _ := withModel(t,
				llmtest.Call("mcp__everything__trigger_long_running_operation", `{"duration":2,"steps":8}`),
				llmtest.Call("mcp__everything__get_tiny_image", `{}`), llmtest.Reply{Text: "That is the **logo**."})
			home.AddServer("everything", entry(t, home))
			term := screen.Start(t, home.Command("--allowed-tools", "mcp__everything"), 140, 40)
			term.See("● everything")
			term.Type("show me", screen.Enter)
			term.See("█", "/8", "image/png", "▀", "That is the logo.")
			term.Quit()

			stored, _ := filepath.Glob(filepath.Join(home.ConfigDir, "projects", "*", "*", "tool-results", "mcp", "everything", "*", "*.png"))
			if len(stored) != 1 {
				t.Fatalf("the stored images are %v", stored)
			}
			data, _ := os.ReadFile(stored[0])
			if _, err := png.DecodeConfig(strings.NewReader(string(data))); err != nil {
				t.Errorf("the artifact is no PNG: %v", err)
			}
		})
	}
}

func TestTrustAndPermissionWithServerFilesystem(t *testing.T) {
	server := e2e.Tool(t, "mcp-server-filesystem")
	home, endpoint := withModel(t,
		llmtest.Call("mcp__files__write_file", `{"path":"notes.txt","content":"你好"}`),
		llmtest.Call("mcp__files__read_text_file", `{"path":"notes.txt"}`), llmtest.Reply{Text: "It is written."})
	home.Write(".mcp.json", fmt.Sprintf(`{"mcpServers":{"files":{"command":%q,"args":["."]}}}`, server))
	term := screen.Start(t, home.Command(), 80, 24)
	term.Type("yyy", screen.Enter)
	term.Asked("Start files?")
	term.Type("y")
	term.See("● files")
	term.Type(screen.Ctrl('u'), "write a greeting", screen.Enter)
	term.Asked("Run write_file on files?")
	term.See("destructive", `"content": "你好"`)
	term.Type("y")
	term.See("It is written.")
	term.Quit()
	if text, _ := os.ReadFile(filepath.Join(home.Project, "notes.txt")); string(text) != "你好" {
		t.Errorf("the file holds %q", text)
	}
	if requests := endpoint.Requests(); len(requests) != 3 || !strings.Contains(requests[2].Last().Text, "你好") {
		t.Errorf("the model did not get the file back in its third request: %d requests", len(requests))
	}
}
