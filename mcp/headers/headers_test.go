package headers

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func echoHeaders(w http.ResponseWriter, r *http.Request) { _ = r.Header.Write(w) }

func post(transport http.RoundTripper, address string) (status int, body string, err error) {
	response, err := (&http.Client{Transport: transport}).Post(address, "application/json", strings.NewReader("{}"))
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func withStatic(address string, static map[string]string) http.RoundTripper {
	return Wrap(model.Launch{Expanded: model.Entry{URL: address, Headers: static}}, &safe.Masker{}, http.DefaultTransport)
}

func TestHeadersReachTheirOwnOriginAlone(t *testing.T) {
	home, other := serve(t, echoHeaders), serve(t, echoHeaders)
	transport := withStatic(home+"/sse", map[string]string{"x-api-key": "key", "Content-Type": "text/plain"})
	_, seen, err := post(transport, home+"/messages")
	if err != nil || !strings.Contains(seen, "X-Api-Key: key") || !strings.Contains(seen, "Content-Type: application/json") {
		t.Errorf("its own origin saw %q, %v", seen, err)
	}
	if _, seen, err = post(transport, other); err != nil || strings.Contains(seen, "key") {
		t.Errorf("another origin saw %q, %v", seen, err)
	}
}

func TestHeadersFollowARedirectOnlyAtHome(t *testing.T) {
	other := serve(t, echoHeaders)
	home := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if target := map[string]string{"/near": "/mcp/", "/far": other + "/mcp"}[r.URL.Path]; target != "" {
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
			return
		}
		echoHeaders(w, r)
	})
	transport := withStatic(home, map[string]string{"X-Api-Key": "key"})
	if _, seen, err := post(transport, home+"/near"); err != nil || !strings.Contains(seen, "X-Api-Key: key") {
		t.Errorf("after a redirect at home the server saw %q, %v", seen, err)
	}
	if _, seen, err := post(transport, home+"/far"); err != nil || seen == "" || strings.Contains(seen, "key") {
		t.Errorf("after a redirect the other origin saw %q, %v", seen, err)
	}
}

func TestRehome(t *testing.T) {
	for _, c := range [][3]string{
		{"https://a.example:8443/sse", "http://a.example/m?s=1", "https://a.example:8443/m?s=1"},
		{"http://127.0.0.1:80/sse", "http://localhost/m", "http://127.0.0.1:80/m"},
		{"http://localhost:81/sse", "http://0.0.0.0:81/m", "http://localhost:81/m"},
		{"http://localhost:81/sse", "http://localhost:82/m", "http://localhost:82/m"},
		{"https://a.example/sse", "http://b.example/m", "http://b.example/m"},
		{"http://a.example/sse", "http://localhost/m", "http://localhost/m"},
	} {
		if got := Rehome(ParseWeb(c[1]), ParseWeb(c[0])).String(); got != c[2] {
			t.Errorf("%s from %s became %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestSameOrigin(t *testing.T) {
	home, _ := url.Parse("https://mcp.example/a")
	for address, want := range map[string]bool{
		"https://MCP.example:443/b?c": true, "HTTPS://mcp.example": true,
		"http://mcp.example": false, "http://mcp.example:443": false, "https://mcp.example:8443": false,
		"https://a.mcp.example": false, "https://mcp.example@other.example": false,
	} {
		if other, _ := url.Parse(address); SameOrigin(home, other) != want {
			t.Errorf("SameOrigin with %s is %v", address, !want)
		}
	}
}

func TestTransportTrustsTheCAFile(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(echoHeaders))
	defer server.Close()
	folder := t.TempDir()
	for name, text := range map[string][]byte{
		"ca.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), "ca.der": server.Certificate().Raw,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for file, want := range map[string]string{
		filepath.Join(folder, "ca.pem"): "", "": "certificate", filepath.Join(folder, "ca.der"): "no PEM", filepath.Join(folder, "gone"): "read caFile",
	} {
		transport, err := Transport(file)
		if err == nil {
			_, _, err = post(transport, server.URL)
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("caFile %q: got %v, want %q", file, err, want)
		}
	}
}

func FuzzParseHeaders(f *testing.F) {
	for _, seed := range []string{`{"Authorization":"Bearer a"}`, `{"A":"b\r\nC: d"}`, `{"A B":""}`, `{"A":null}`, `null`, `[]`, ``} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		parsed, err := parseHeaders(text)
		if err != nil {
			return
		}
		for name, value := range parsed {
			var wire strings.Builder
			if err := (http.Header{name: {value}}).Write(&wire); err != nil || wire.String() != name+": "+value+"\r\n" {
				t.Errorf("%q: %q is sent as %q, %v", name, value, wire.String(), err)
			}
		}
	})
}
