// Package llmtest is a fake model endpoint for Chat Completions, Responses and
// Messages. It answers from a script, and refuses with a 400 what the real APIs refuse.
//
//	endpoint := llmtest.New(t, llmtest.Replies(
//		llmtest.Call("mcp__files__read", `{"path":"a.txt"}`),
//		llmtest.Reply{Text: "Done."},
//	))
//	command.Env = append(command.Env, endpoint.Env(model.APIChat)...)
package llmtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
)

const (
	// Key is the API key that [Server.Env] sets.
	Key = "sk-llmtest-0123456789abcdef"
	// Model is the name of the model that [Server.Env] chooses, and the only one listed.
	Model = "fake"
)

// Server is a running endpoint on the loopback interface. It is safe for concurrent use.
type Server struct {
	// URL has no path. Each API is under /v1.
	URL string

	http   *httptest.Server
	script Script
	closed chan struct{}

	mu         sync.Mutex
	requests   []Request
	violations []error
}

// Start starts an endpoint, which the caller closes.
func Start(script Script) *Server {
	s := &Server{script: script, closed: make(chan struct{})}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	return s
}

// New starts an endpoint for a test. The test fails if a request breaks a rule.
func New(t testing.TB, script Script) *Server {
	s := Start(script)
	t.Cleanup(func() {
		s.Close()
		for _, violation := range s.Violations() {
			t.Errorf("the model endpoint refused a request: %v", violation)
		}
	})
	return s
}

// Close ends the replies that are held and stops the endpoint. Call it once.
func (s *Server) Close() {
	close(s.closed)
	s.http.Close()
}

// Env returns the variables that make patchbay use this endpoint, PATCHBAY_MODEL
// among them. No variable chooses Responses: for that, put [Server.Provider] in
// the settings as providers.fake.
func (s *Server) Env(api model.API) []string {
	switch api {
	case model.APIMessages:
		return []string{"PATCHBAY_MODEL=anthropic/" + Model, "ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + Key}
	case model.APIResponses:
		return []string{"PATCHBAY_MODEL=fake/" + Model}
	}
	return []string{"PATCHBAY_MODEL=openai/" + Model, "OPENAI_BASE_URL=" + s.URL + "/v1", "OPENAI_API_KEY=" + Key}
}

// Provider returns the setting for this endpoint, with no key.
func (s *Server) Provider(api model.API) model.Provider {
	return model.Provider{API: api, BaseURL: s.URL + "/v1"}
}

// Requests returns the requests that kept the rules, in the order in which they came.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Violations says why each of the other requests was refused.
func (s *Server) Violations() []error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	arrived := time.Now()
	api, known := map[string]model.API{
		"POST /v1/chat/completions": model.APIChat, "POST /v1/responses": model.APIResponses, "POST /v1/messages": model.APIMessages,
	}[r.Method+" "+r.URL.Path]
	if r.Method == http.MethodGet && r.URL.Path == "/v1/models" {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"object":"list","data":[{"id":%q}],"has_more":false}`, Model)
		return
	}
	if !known {
		writeError(w, http.StatusNotFound, "no such path")
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has gone
	}
	request, err := Parse(api, body)
	request.Header, request.Arrived, request.RemoteAddr = r.Header, arrived, r.RemoteAddr
	s.mu.Lock()
	if request.Index = len(s.requests); err != nil {
		s.violations = append(s.violations, err)
	} else {
		s.requests = append(s.requests, request)
	}
	s.mu.Unlock()
	if err != nil {
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	s.answer(w, r, request, s.script(request))
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, request Request, reply Reply) {
	if reply.Status != 0 {
		if reply.RetryAfter != "" {
			w.Header().Set("Retry-After", reply.RetryAfter)
		}
		writeError(w, reply.Status, reply.Text)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if reply.Raw != nil {
		_, _ = w.Write(reply.Raw)
		return
	}
	stream := streamOf(request, reply.filled(request))
	stream.text(w)
	if reply.Hold != nil || reply.Break {
		_ = http.NewResponseController(w).Flush()
	}
	if reply.Hold != nil {
		select {
		case <-reply.Hold:
		case <-r.Context().Done():
			return
		case <-s.closed:
			return
		}
	}
	if reply.Break {
		panic(http.ErrAbortHandler)
	}
	stream.rest(w)
}

func writeError(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	kind := strings.ReplaceAll(strings.ToLower(http.StatusText(status)), " ", "_")
	fmt.Fprintf(w, `{"type":"error","error":{"type":%s,"message":%s}}`, quote(kind), quote(message))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
