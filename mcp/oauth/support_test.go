package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/patchbay-mcp/patchbay/mcp/headers"
	"github.com/patchbay-mcp/patchbay/mcp/oauth/oauthtest"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// TestMain lets the test binary stand in for a browser, and for another patchbay.
func TestMain(m *testing.M) {
	var err error
	switch os.Getenv("OAUTH_TEST_ROLE") {
	case "browser":
		err = visit(http.DefaultClient, os.Args[len(os.Args)-1])
	case "caller":
		err = call(New(configFor(os.Args[1], os.Args[2])), os.Args[2])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func configFor(folder, address string) Config {
	return Config{
		Launch:    model.Launch{ID: model.ServerID{Name: "docs", Scope: model.ScopeUser}, Expanded: model.Entry{URL: address}},
		Workspace: model.Workspace{ConfigDir: folder, Env: model.Environment{"PATCHBAY_KEYRING=off", "BROWSER=/no/browser"}},
		Masker:    &safe.Masker{},
	}
}

// world is a provider, and the settings of an entry for it.
type world struct {
	*oauthtest.Provider
	t      *testing.T
	config Config
}

func newWorld(t *testing.T, options oauthtest.Options) *world {
	provider := oauthtest.New(t, options)
	w := &world{Provider: provider, t: t, config: configFor(t.TempDir(), provider.URL)}
	w.config.Launch.Expanded.CAFile = provider.CAFile
	return w
}

// start returns a client as a new process would have it.
func (w *world) start() *Client { return New(w.config) }

func (w *world) signedIn() *Client {
	w.t.Helper()
	client := w.start()
	if err := client.SignIn(w.t.Context(), w.browsing()); err != nil {
		w.t.Fatal(err)
	}
	return client
}

func (w *world) works(client *Client) {
	w.t.Helper()
	if err := call(client, w.URL); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) needsSignIn(client *Client, message string) {
	w.t.Helper()
	err := call(client, w.config.Launch.Expanded.URL)
	if !errors.Is(err, ErrSignInNeeded) || model.FaultOf(err) != model.FaultNeedsUser {
		w.t.Fatalf("got %v, want a sign-in error", err)
	}
	wantError(w.t, err, message)
}

func (w *world) wantCount(what string, want int) {
	w.t.Helper()
	if got := w.Count(what); got != want {
		w.t.Errorf("%s was asked for %d times, want %d", what, got, want)
	}
}

// answer makes the provider give this answer at one path.
func (w *world) answer(path string, status int, body any) {
	w.Change(func(options *oauthtest.Options) {
		options.Intercept = func(response http.ResponseWriter, request *http.Request) bool {
			if request.URL.Path == path {
				oauthtest.Reply(response, status, body)
			}
			return request.URL.Path == path
		}
	})
}

func (w *world) recover() { w.answer("", 0, nil) }

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func call(client *Client, address string) error {
	return callWithin(context.Background(), client, address)
}

func callWithin(ctx context.Context, client *Client, address string) error {
	base, err := headers.Transport(client.config.Launch.Expanded.CAFile)
	if err != nil {
		return err
	}
	defer base.CloseIdleConnections()
	transport := client.Wrap(headers.Wrap(client.config.Launch, client.config.Masker, base))
	return exchange(ctx, &http.Client{Transport: transport}, http.MethodPost, address, "{}")
}

func visit(web *http.Client, address string) error {
	return exchange(context.Background(), web, http.MethodGet, address, "")
}

func exchange(ctx context.Context, web *http.Client, method, address, content string) error {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(content))
	if err != nil {
		return err
	}
	response, err := web.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d: %s", response.StatusCode, body)
	}
	return err
}

// person answers sign-in questions as the engine would pass them on.
type person struct {
	model.Caller
	absent bool
	react  func(model.Question) *model.Answer // nil leaves the question open

	mu    sync.Mutex
	asked []model.Question
}

func (p *person) Ask(ctx context.Context, question model.Question) model.Answer {
	if p.absent || ctx.Err() != nil {
		return model.Answer{Choice: model.ChoiceCancel, Unasked: p.absent}
	}
	p.mu.Lock()
	p.asked = append(p.asked, question)
	p.mu.Unlock()
	if p.react != nil {
		if answer := p.react(question); answer != nil {
			return *answer
		}
	}
	<-ctx.Done()
	return model.Answer{Choice: model.ChoiceCancel}
}

// browsing is a person who opens the address on this machine.
func (w *world) browsing() *person {
	return &person{react: func(question model.Question) *model.Answer {
		if err := visit(w.Web, question.URL); err != nil {
			w.t.Errorf("the browser shows %v", err)
			return &model.Answer{Choice: model.ChoiceCancel}
		}
		return nil
	}}
}

// pasting is a person who opens the address elsewhere, and pastes where that ends, after edit.
func (w *world) pasting(edit func(reply url.Values)) *person {
	elsewhere := *w.Web
	elsewhere.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &person{react: func(question model.Question) *model.Answer {
		response, err := elsewhere.Get(question.URL)
		if err != nil {
			w.t.Error(err)
			return &model.Answer{Choice: model.ChoiceCancel}
		}
		_ = response.Body.Close()
		address, query, _ := strings.Cut(response.Header.Get("Location"), "?")
		reply, _ := url.ParseQuery(query)
		edit(reply)
		return &model.Answer{Choice: model.ChoiceAccept, Text: address + "?" + reply.Encode()}
	}}
}

func (p *person) parameter(name string) string {
	address, _ := url.Parse(p.asked[0].URL)
	return address.Query().Get(name)
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
