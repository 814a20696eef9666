// Package signin signs in to a protected server through the built binary.
package signin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/mcp/oauth/oauthtest"
	"github.com/patchbay-mcp/patchbay/model"
)

// TestMain lets the test binary stand in for a browser, and for a headersHelper.
func TestMain(m *testing.M) {
	switch last := os.Args[len(os.Args)-1]; {
	case strings.HasPrefix(last, "http://"):
		if response, err := http.Get(last); err == nil {
			_ = response.Body.Close()
		}
	case last == "print-headers":
		fmt.Printf(`{"X-Gateway-Key": "gateway-key-of-%s"}`, os.Getenv("PATCHBAY_SERVER_NAME"))
	default:
		os.Exit(m.Run())
	}
}

// serve returns an MCP server whose one tool, hello, answers "hello".
func serve(transport model.Transport) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "protected", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "hello", Description: "Greets."}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello"}}}, nil, nil
	})
	pick := func(*http.Request) *mcp.Server { return server }
	if transport == model.TransportSSE {
		return mcp.NewSSEHandler(pick, nil)
	}
	return mcp.NewStreamableHTTPHandler(pick, nil)
}

func setUp(t *testing.T, entry model.Entry, options oauthtest.Options) (*e2e.Home, *oauthtest.Provider) {
	options.Handler = serve(entry.Type)
	home, provider := e2e.NewHome(t), oauthtest.New(t, options)
	home.Env = append(home.Env, "BROWSER="+os.Args[0])
	entry.URL, entry.CAFile = provider.URL, provider.CAFile
	home.AddServer("docs", entry)
	return home, provider
}

func wantHello(t *testing.T, home *e2e.Home, flags ...string) {
	t.Helper()
	if result := home.Run(append([]string{"mcp", "call", "docs", "hello"}, flags...)...); result.Code != 0 || !strings.Contains(result.Stdout, "hello") {
		t.Errorf("the call gave %+v", result)
	}
}

func wantSignInNeeded(t *testing.T, home *e2e.Home, cause string) {
	t.Helper()
	if result := home.Run("mcp", "call", "docs", "hello"); result.Code != 3 || !strings.Contains(result.Stderr, cause) {
		t.Errorf("the call gave %+v, want exit 3 and %q", result, cause)
	}
}

func wantCount(t *testing.T, provider *oauthtest.Provider, what string, want int) {
	t.Helper()
	if got := provider.Count(what); got != want {
		t.Errorf("%s was asked for %d times, want %d", what, got, want)
	}
}

func TestSignInStepUpAndSignOut(t *testing.T) {
	for name, transport := range map[string]model.Transport{"http": model.TransportHTTP, "sse": model.TransportSSE, "untyped": ""} {
		t.Run(name, func(t *testing.T) {
			home, provider := setUp(t, model.Entry{Type: transport}, oauthtest.Options{})
			wantSignInNeeded(t, home, "patchbay mcp auth docs")
			if listing := home.Run("mcp", "list", "--check", "--json"); !strings.Contains(listing.Stdout, "needs_auth") {
				t.Errorf("the listing is %+v", listing)
			}
			wantCount(t, provider, "authorize", 0)

			home.MustRun("mcp", "auth", "docs")
			wantHello(t, home)

			provider.Change(func(options *oauthtest.Options) { options.Scope = "write" })
			wantSignInNeeded(t, home, "more scopes (write)")
			wantHello(t, home, "--login")
			provider.Change(func(options *oauthtest.Options) { options.Scope = "read" })
			wantHello(t, home)
			wantCount(t, provider, "authorize", 2)

			home.MustRun("mcp", "reset-auth", "docs")
			wantSignInNeeded(t, home, "patchbay mcp auth docs")
		})
	}
}

func TestFiveProcessesRefreshOnce(t *testing.T) {
	home, provider := setUp(t, model.Entry{}, oauthtest.Options{})
	home.MustRun("mcp", "auth", "docs")
	provider.Expire()
	var runs sync.WaitGroup
	for range 5 {
		runs.Go(func() { wantHello(t, home) })
	}
	runs.Wait()
	wantHello(t, home)
	wantCount(t, provider, "refresh_token", 1)
}

func TestRefusalIsOneTabAndOneMessage(t *testing.T) {
	home, provider := setUp(t, model.Entry{}, oauthtest.Options{Refuse: true})
	if result := home.Run("mcp", "call", "docs", "hello", "--login"); result.Code != 3 || strings.Count(result.Stderr, "access_denied") != 1 {
		t.Errorf("got %+v", result)
	}
	wantCount(t, provider, "authorize", 1)
}

func TestPastedCallbackWithAPrivateCA(t *testing.T) {
	home, provider := setUp(t, model.Entry{}, oauthtest.Options{TLS: true})
	home.Env = append(home.Env, "BROWSER=")
	command := home.Command("mcp", "auth", "docs")
	keyboard, _ := command.StdinPipe()
	screen, _ := command.StderrPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	words := bufio.NewScanner(screen)
	words.Split(bufio.ScanWords)
	for words.Scan() && !strings.HasPrefix(words.Text(), provider.Issuer) {
		t.Log(words.Text())
	}
	provider.Web.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := provider.Web.Get(words.Text())
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	fmt.Fprintln(keyboard, response.Header.Get("Location"))
	if rest, _ := io.ReadAll(screen); command.Wait() != nil {
		t.Fatalf("the sign-in failed: %s", rest)
	}
	wantHello(t, home)
}

func TestClientCredentialsNeedNobody(t *testing.T) {
	entry := model.Entry{OAuth: &model.OAuth{Grant: "client_credentials", ClientID: "robot", ClientSecretEnv: "ROBOT_SECRET"}}
	home, provider := setUp(t, entry, oauthtest.Options{Client: &oauthtest.Client{ID: "robot", Secret: "the-secret-of-the-robot"}})
	home.Env = append(home.Env, "ROBOT_SECRET=the-secret-of-the-robot")
	wantHello(t, home)
	wantHello(t, home)
	wantCount(t, provider, "client_credentials", 1)
}

func TestURLOnTheCommandLineStoresNoToken(t *testing.T) {
	home, provider := setUp(t, model.Entry{}, oauthtest.Options{})
	home.MustRun("mcp", "call", provider.URL, "hello", "--login")
	if files, _ := os.ReadDir(filepath.Join(home.ConfigDir, "tokens")); len(files) != 0 {
		t.Errorf("stored %v", files)
	}
}

func TestRepositoryCannotBorrowAToken(t *testing.T) {
	home, provider := setUp(t, model.Entry{}, oauthtest.Options{})
	home.MustRun("mcp", "auth", "docs")
	home.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {"docs": {"url": %q}}}`, provider.URL))
	wantHello(t, home)
	home.MustRun("mcp", "approve", "docs")
	wantSignInNeeded(t, home, "401")
}

func TestCredentialsAreInNoOutputAndOnlyTheTokenStore(t *testing.T) {
	const gatewayKey = "gateway-key-of-docs"
	home, provider := setUp(t, model.Entry{HeadersHelper: `"` + os.Args[0] + `" print-headers`}, oauthtest.Options{
		Intercept: func(w http.ResponseWriter, r *http.Request) bool {
			locked := r.URL.Path == "/mcp" && r.Header.Get("X-Gateway-Key") != gatewayKey
			if locked {
				w.WriteHeader(http.StatusForbidden)
			}
			return locked
		},
	})
	first := home.MustRun("mcp", "call", "docs", "hello", "--login", "--debug", "--trace", "first.jsonl")
	provider.Expire()
	second := home.MustRun("mcp", "get", "docs", "--check", "--json", "--debug", "--trace", "second.jsonl")

	seen := fmt.Sprint(first, second)
	base := os.DirFS(filepath.Dir(home.Project))
	err := fs.WalkDir(base, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(path, "/tokens/") {
			text, _ := fs.ReadFile(base, path)
			seen += string(text)
		}
		return err
	})
	if err != nil || !strings.Contains(seen, `"grant_type":"refresh_token"`) {
		t.Fatalf("the traces lack the refresh: %v", err)
	}
	for _, secret := range append(provider.Secrets(), gatewayKey) {
		if strings.Contains(seen, secret) {
			t.Errorf("%s can be seen", secret)
		}
	}
}
