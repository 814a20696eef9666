package commands

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/mcp/oauth/oauthtest"
)

const awkward = "one\r\ntwo\x1b[0m\xc3\xa9"

// library serves awkward as text and as a blob, and both as one resource.
func library() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "library"}, nil)
	text, blob := &mcp.ResourceContents{Text: awkward}, &mcp.ResourceContents{Blob: []byte(awkward)}
	for name, parts := range map[string][]*mcp.ResourceContents{"text": {text}, "blob": {blob}, "both": {text, blob}} {
		server.AddResource(&mcp.Resource{URI: "x://" + name, Name: name}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: parts}, nil
		})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestReadGivesExactBytesToAFile(t *testing.T) {
	home, server := e2e.NewHome(t), httptest.NewServer(library())
	defer server.Close()
	for _, uri := range []string{"x://text", "x://blob"} {
		if piped := home.MustRun("mcp", "read", server.URL, uri).Stdout; strings.Contains(piped, "\x1b") {
			t.Errorf("%s: a pipe got %q", uri, piped)
		}
		file, command := must(os.Create(filepath.Join(home.Dir, "saved"))), home.Command("mcp", "read", server.URL, uri)
		command.Stdout = file
		err := command.Run()
		_ = file.Close()
		saved, raw := string(must(os.ReadFile(file.Name()))), home.MustRun("mcp", "read", server.URL, uri, "--raw").Stdout
		if err != nil || saved != awkward || raw != awkward {
			t.Errorf("%s: saved %q, raw %q, %v", uri, saved, raw, err)
		}
	}
	if result := home.Run("mcp", "read", server.URL, "x://both", "--raw"); result.Code != 1 || result.Stdout != "" {
		t.Errorf("two parts: %+v", result)
	}
}

func TestOAuthFlags(t *testing.T) {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	redirect := "http://" + listener.Addr().String() + "/back"
	_ = listener.Close()
	provider := oauthtest.New(t, oauthtest.Options{
		Handler: library(), TLS: true, Scope: "books", Client: &oauthtest.Client{ID: "reader", Secret: "the-client-secret", RedirectURI: redirect},
	})
	home := e2e.NewHome(t)
	home.Env = append(home.Env, "BROWSER=true", "READER_SECRET=the-client-secret")
	home.MustRun("mcp", "add", "books", provider.URL, "--ca-file", provider.CAFile, "--client-id", "reader", "--client-secret-env", "READER_SECRET",
		"--redirect-uri", redirect, "--oauth-scopes", "books", "--auth-server-metadata-url", provider.Issuer+"/.well-known/oauth-authorization-server")
	if result := home.Run("mcp", "resources", "books"); result.Code != 3 {
		t.Errorf("before the sign-in: %+v", result)
	}

	var stdout strings.Builder
	command := home.Command("mcp", "auth", "books", "--login", "--json")
	command.Stdout = &stdout
	stderr := must(command.StderrPipe())
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if link := strings.TrimSpace(lines.Text()); strings.HasPrefix(link, provider.Issuer) {
			response, err := provider.Web.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, link, nil)))
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
		}
	}
	_ = command.Wait()
	holds(t, stdout.String(), `"state": "connected"`)
	holds(t, home.MustRun("mcp", "resources", "books").Stdout, "x://text")
}

func TestPrivateKeyFlag(t *testing.T) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	provider := oauthtest.New(t, oauthtest.Options{Handler: library(), Client: &oauthtest.Client{ID: "robot", Key: key.Public()}})
	home := e2e.NewHome(t)
	home.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})))
	home.MustRun("mcp", "add", "books", provider.URL, "--client-id", "robot", "--grant", "client_credentials", "--private-key-file", "key.pem")
	holds(t, home.MustRun("mcp", "resources", "books").Stdout, "x://text")
}
