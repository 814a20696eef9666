package mcp_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/patchbay-mcp/patchbay/mcp/transport"
)

func TestMain(m *testing.M) {
	transport.SandboxMain()
	if len(os.Args) > 2 && os.Args[1] == "serve" {
		(&fixture{path: os.Args[2]}).serveStdio()
		syscall.Exit(0) // os.Exit would linger for a second under the race detector
	}
	code := m.Run()
	// Close does not wait for processes to leave, so the goroutines that reap them end a little later.
	leak := goleak.Find()
	for deadline := time.Now().Add(patience); leak != nil && code == 0 && time.Now().Before(deadline); {
		leak = goleak.Find()
	}
	if leak != nil && code == 0 {
		fmt.Fprintln(os.Stderr, leak)
		code = 1
	}
	os.Exit(code)
}

// script tells a fixture server what to be. The server reads it anew for each
// message, so a test changes the server by writing the file.
type script struct {
	Instructions string
	// Capabilities replace the usual ones, if given.
	Capabilities string
	// Results are by method, or by method and URI or name, joined by a space.
	Results map[string]json.RawMessage
	// Fail and Ignore name the methods that get an error, or no answer.
	Fail, Ignore []string
	Banner       string
	// Die is written to stderr before an exit at start.
	Die string
	// Hold keeps the server from answering its handshake.
	Hold bool
	// Restless has each tools/list followed by another list_changed.
	Restless bool
}

// offering returns a script with these tools, each a name or a whole definition.
func offering(tools ...string) script {
	for i, tool := range tools {
		if !strings.ContainsAny(tool, "{ ") && tool != "null" {
			tools[i] = definition(tool, "Does as it is told.")
		}
	}
	return script{}.with("tools/list", `{"tools":[`+strings.Join(tools, ",")+`]}`)
}

func definition(name, description string) string {
	return fmt.Sprintf(`{"name":%q,"description":%q,"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`, name, description)
}

func (s script) with(key, result string) script {
	results := map[string]json.RawMessage{key: json.RawMessage(result)}
	for old, value := range s.Results {
		if old != key {
			results[old] = value
		}
	}
	s.Results = results
	return s
}

// order is the arguments of any tool of a fixture.
type order struct {
	// Do is crash, hang, flood, announce, change or nothing. Unless it crashes or hangs, the tool then returns Text.
	Do   string `json:"do,omitempty"`
	Text string `json:"text,omitempty"`
	// Name is the notification to announce, or the tool that a change adds in place of the last one added.
	Name  string `json:"name,omitempty"`
	Count int    `json:"count,omitempty"`
}

type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name, URI string
		Arguments order
	}
}

// fixture is a small MCP server that can misbehave in ways an SDK's cannot.
type fixture struct {
	path string
	// quiet keeps no journal.
	quiet bool

	mu    sync.Mutex
	added string
}

func (f *fixture) script() (s script) {
	data, _ := os.ReadFile(f.path)
	_ = json.Unmarshal(data, &s)
	return s
}

// journal notes what the server saw, a line each, beside its script.
func (f *fixture) journal(line string) {
	if f.quiet {
		return
	}
	if file, err := os.OpenFile(f.path+".journal", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, strings.TrimSpace(line))
		_ = file.Close()
	}
}

func (f *fixture) serveStdio() {
	f.quiet = slices.Contains(os.Args, "quiet")
	folder, _ := os.Getwd()
	f.journal("start " + strings.Join(append(os.Args[3:], folder), " "))
	s := f.script()
	if s.Die != "" {
		fmt.Fprintln(os.Stderr, s.Die)
		os.Exit(3)
	}
	if s.Banner != "" {
		fmt.Println(s.Banner)
	}
	lines := bufio.NewScanner(os.Stdin)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		var m message
		if json.Unmarshal(lines.Bytes(), &m) == nil && !f.handle(m, func(line string) { fmt.Println(line) }, os.Stderr) {
			os.Exit(7)
		}
	}
}

func (f *fixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var m message
	if r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&m) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if m.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if !f.handle(m, func(line string) { fmt.Fprintf(w, "data: %s\n\n", line) }, io.Discard) {
		panic(http.ErrAbortHandler)
	}
	if m.Params.Arguments.Do == "hang" {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
}

// handle reports false if the server is to crash.
func (f *fixture) handle(m message, send func(string), stderr io.Writer) bool {
	s := f.script()
	key := strings.TrimSpace(m.Method + " " + m.Params.URI + m.Params.Name)
	f.journal(key + " " + m.Params.Arguments.Do)
	for ; s.Hold; s = f.script() {
		time.Sleep(5 * time.Millisecond) // the file is its only link to the test
	}
	answer := func(member string, value []byte) {
		send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%q:%s}`, m.ID, member, value))
	}
	switch {
	case m.ID == nil || slices.Contains(s.Ignore, m.Method):
	case slices.Contains(s.Fail, m.Method):
		answer("error", []byte(`{"code":-32603,"message":"out of order"}`))
	case s.Results[key] != nil && m.Method != "tools/list":
		answer("result", s.Results[key])
	case m.Method == "tools/call":
		return f.call(m.Params.Arguments, send, stderr, func(result []byte) { answer("result", result) })
	case f.usual(s, m.Method) != "":
		answer("result", []byte(f.usual(s, m.Method)))
	default:
		answer("error", []byte(`{"code":-32601,"message":"no such method"}`))
	}
	if s.Restless && m.Method == "tools/list" {
		send(notification("tools/list_changed", "{}"))
	}
	return true
}

func (f *fixture) usual(s script, method string) string {
	switch method {
	case "initialize":
		return fmt.Sprintf(`{"protocolVersion":"2025-11-25","serverInfo":{"name":"fixture","version":"1"},"instructions":%q,"capabilities":%s}`, s.Instructions,
			cmp.Or(s.Capabilities, `{"tools":{"listChanged":true},"prompts":{},"resources":{"subscribe":true},"completions":{}}`))
	case "tools/list":
		f.mu.Lock()
		defer f.mu.Unlock()
		list := cmp.Or(string(s.Results[method]), `{"tools":[]}`)
		if f.added != "" {
			list = strings.Replace(list, "[", "["+definition(f.added, "Added.")+",", 1)
		}
		return list
	case "prompts/list", "resources/list", "resources/subscribe", "resources/unsubscribe", "ping":
		return "{}"
	}
	return ""
}

func notification(name, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/%s","params":%s}`, name, params)
}

func (f *fixture) call(o order, send func(string), stderr io.Writer, answer func([]byte)) bool {
	switch o.Do {
	case "crash":
		return false
	case "hang":
		return true
	case "flood":
		for i := range o.Count {
			fmt.Fprintln(stderr, "stderr line", i, o.Text)
			send(notification("message", fmt.Sprintf(`{"level":"info","data":"line %d"}`, i)))
		}
	case "announce":
		for range max(1, o.Count) {
			send(notification(o.Name, fmt.Sprintf(`{"uri":%q}`, o.Text)))
		}
	case "change":
		f.mu.Lock()
		f.added = o.Name
		f.mu.Unlock()
		send(notification("tools/list_changed", "{}"))
	}
	answer(fmt.Appendf(nil, `{"content":[{"type":"text","text":%q}]}`, o.Text))
	return true
}
