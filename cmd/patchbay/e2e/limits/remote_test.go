//go:build unix

package limits_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
)

func serve(t *testing.T, handler http.HandlerFunc) (address string) {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web.URL
}

func (u *user) withHelper(command string) {
	entry := tool("let in", nil).Serve(u.t, model.TransportHTTP)
	entry.HeadersHelper = command
	u.declare("lab", entry)
}

func TestHelperOutput(t *testing.T) {
	around(t, "bytes", model.MaxHelperBytes, func(u *user, size int, past bool) {
		u.withHelper("cat " + filepath.Base(u.Write("headers.json", padded(`{"X-Team":"blue"}`, size))))
		u.outcome(past, u.run("mcp", "call", "lab", "work"), "let in", 1, "more than 64 KiB")
	})
}

func TestHelperTime(t *testing.T) {
	for seconds, past := range map[int]bool{1: false, 6: true} {
		t.Run(fmt.Sprint(seconds), func(t *testing.T) {
			u := newUser(t)
			u.withHelper(fmt.Sprintf(`sh -c "echo run >>runs; sleep %d; echo {}"`, seconds))
			u.outcome(past, u.run("mcp", "call", "lab", "work"), "let in", 1, "did not finish in 5s")
			runs, err := os.ReadFile(filepath.Join(u.Project, "runs"))
			u.must(err)
			u.count("runs", bytes.Count(runs, []byte("run")), 1)
		})
	}
}

func TestRedirects(t *testing.T) {
	around(t, "hops", 5, func(u *user, size int, past bool) {
		target, err := url.Parse(tool("arrived", nil).Serve(u.t, model.TransportHTTP).URL)
		u.must(err)
		u.declare("lab", model.Entry{Type: model.TransportHTTP, URL: serve(u.t, func(w http.ResponseWriter, r *http.Request) {
			if hops, _ := strconv.Atoi(r.URL.Path[1:]); hops < size {
				http.Redirect(w, r, fmt.Sprint("/", hops+1), http.StatusTemporaryRedirect)
			} else {
				httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
			}
		}) + "/0"})
		u.outcome(past, u.run("mcp", "call", "lab", "work"), "arrived", 1, "redirect")
	})
}
