// Package oauthtest is a protected server and its authorization server, for
// tests. It is strict: it checks PKCE, the resource and the redirect address,
// and a refresh token that is used twice revokes the whole sign-in.
package oauthtest

import (
	"crypto"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Options shape a [Provider]. The zero value registers any client and grants any scope.
type Options struct {
	// Handler serves the requests that have a good token. Without one they get an empty 200.
	Handler http.Handler
	// TLS serves both with a certificate that only Provider.CAFile vouches for.
	TLS bool
	// Client is registered in advance. With it there is no registration endpoint.
	Client *Client
	// ExpiresIn is the stated life of a token in seconds; none is stated if it is 0.
	ExpiresIn int
	// Scope is what a token needs; "read" if empty.
	Scope string
	// SecretInForm offers both ways to send a client secret, but takes only a form that names the client.
	SecretInForm bool
	// Refuse makes the person decline.
	Refuse bool
	// Intercept sees each request to either server first, and reports whether it answered.
	Intercept func(http.ResponseWriter, *http.Request) bool
}

// Client is an application that the authorization server knows.
type Client struct {
	ID, Secret, RedirectURI string
	// Key checks its assertions.
	Key crypto.PublicKey
}

// Provider is the pair of servers, on two origins.
type Provider struct {
	URL    string // the protected endpoint
	Issuer string
	CAFile string
	// Web trusts both servers.
	Web *http.Client

	mu        sync.Mutex
	options   Options
	clients   map[string]Client
	codes     map[string]grant
	access    map[string]grant
	refreshes map[string]grant
	counts    map[string]int
	secrets   []string
}

// New starts a provider that lasts for the test.
func New(t testing.TB, options Options) *Provider {
	t.Helper()
	p := &Provider{
		options: options, clients: map[string]Client{}, counts: map[string]int{},
		codes: map[string]grant{}, access: map[string]grant{}, refreshes: map[string]grant{},
	}
	if options.Client != nil {
		p.clients[options.Client.ID] = *options.Client
	}
	resource := p.start(t, map[string]http.HandlerFunc{"/mcp": p.protect, "/mcp/": p.protect, "GET /metadata": p.describeResource})
	issuer := p.start(t, map[string]http.HandlerFunc{
		"GET /.well-known/oauth-authorization-server": p.describeIssuer,
		"POST /register": p.register, "GET /authorize": p.authorize, "POST /token": p.token,
	})
	p.URL, p.Issuer, p.Web = resource.URL+"/mcp", issuer.URL, issuer.Client()
	if options.TLS {
		p.CAFile = filepath.Join(t.TempDir(), "ca.pem")
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})
		if err := os.WriteFile(p.CAFile, certificate, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p *Provider) start(t testing.TB, routes map[string]http.HandlerFunc) *httptest.Server {
	mux := http.NewServeMux()
	for pattern, handler := range routes {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := p.settings().Intercept; intercept == nil || !intercept(w, r) {
			mux.ServeHTTP(w, r)
		}
	}))
	if p.options.TLS {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func (p *Provider) settings() Options {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.options
}

// Change alters the options of a running provider.
func (p *Provider) Change(change func(*Options)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.options)
}

// Count says how often this was asked for: "register", "authorize", or a grant type.
func (p *Provider) Count(what string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.counts[what]
}

// Secrets lists every code, token and client secret handed out so far.
func (p *Provider) Secrets() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.secrets)
}

// Expire ends every access token.
func (p *Provider) Expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.access)
}

// Revoke ends every access and refresh token.
func (p *Provider) Revoke() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.access)
	clear(p.refreshes)
}

func (p *Provider) protect(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	held, known := p.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	scope, handler := p.options.Scope, p.options.Handler
	p.mu.Unlock()
	if scope == "" {
		scope = "read"
	}
	challenge := fmt.Sprintf(`Bearer resource_metadata="%s/metadata", scope="%s"`, strings.TrimSuffix(p.URL, "/mcp"), scope)
	switch {
	case !known:
		w.Header().Set("WWW-Authenticate", challenge)
		w.WriteHeader(http.StatusUnauthorized)
	case !slices.Contains(strings.Fields(held.scope), scope):
		w.Header().Set("WWW-Authenticate", challenge+`, error="insufficient_scope"`)
		w.WriteHeader(http.StatusForbidden)
	case handler != nil:
		handler.ServeHTTP(w, r)
	}
}

func (p *Provider) describeResource(w http.ResponseWriter, _ *http.Request) {
	Reply(w, http.StatusOK, map[string]any{"resource": p.URL, "authorization_servers": []string{p.Issuer}})
}

func (p *Provider) describeIssuer(w http.ResponseWriter, _ *http.Request) {
	Reply(w, http.StatusOK, p.Metadata())
}

// Metadata returns the authorization server's description of itself.
func (p *Provider) Metadata() map[string]any {
	metadata := map[string]any{
		"issuer": p.Issuer, "authorization_endpoint": p.Issuer + "/authorize", "token_endpoint": p.Issuer + "/token",
		"code_challenge_methods_supported": []string{"S256"}, "authorization_response_iss_parameter_supported": true,
		"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "private_key_jwt"},
	}
	if p.settings().SecretInForm {
		metadata["token_endpoint_auth_methods_supported"] = []string{"client_secret_basic", "client_secret_post"}
	}
	if p.settings().Client == nil {
		metadata["registration_endpoint"] = p.Issuer + "/register"
	}
	return metadata
}

// Reply answers with JSON.
func Reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
