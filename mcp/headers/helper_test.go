//go:build unix

package headers

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// counting prints a token that ends in the number of the run.
const counting = `echo >> runs; printf '{"Authorization": "Bearer helper-token-%d"}' $(wc -l < runs)`

func scripted(t *testing.T, address, script string) model.Launch {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "my helper"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	return model.Launch{
		ID: model.ServerID{Name: "docs"}, Environ: []string{"PATH=" + os.Getenv("PATH")},
		Expanded: model.Entry{URL: address, Cwd: folder, HeadersHelper: `sh "my helper"`},
	}
}

func runs(launch model.Launch) int {
	text, _ := os.ReadFile(filepath.Join(launch.Expanded.Cwd, "runs"))
	return len(text)
}

func TestHelperRunsOnceAndAgainAfterA401(t *testing.T) {
	var valid atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer helper-token-", valid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.Copy(w, r.Body)
	})
	launch, masker := scripted(t, address, counting), &safe.Masker{}
	launch.Expanded.Headers = map[string]string{"authorization": "static"}
	transport := Wrap(launch, masker, http.DefaultTransport)
	for round := 1; round <= 2; round++ {
		valid.Add(1)
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() {
				if status, body, err := post(transport, address); status != http.StatusOK || body != "{}" {
					t.Errorf("round %d: %d %q, %v", round, status, body, err)
				}
			})
		}
		calls.Wait()
		if runs(launch) != round {
			t.Errorf("%d runs after round %d", runs(launch), round)
		}
	}
	if shown := masker.String("helper-token-1 helper-token-2"); strings.Contains(shown, "token") {
		t.Errorf("an echo would show %q", shown)
	}
	valid.Store(0)
	if status, _, err := post(transport, address); status != http.StatusUnauthorized || runs(launch) != 3 {
		t.Errorf("a server that takes no token: %d, %v, after %d runs", status, err, runs(launch))
	}
}

func TestHelperGetsNoShellAndOnlyItsEnvironment(t *testing.T) {
	t.Setenv("WITHHELD", "leaked")
	address := serve(t, echoHeaders)
	launch := scripted(t, address, `printf '{"X-Seen": "%s|%s|%s|%s"}' "$*" "$WITHHELD" "$PATCHBAY_SERVER_NAME" "$PATCHBAY_SERVER_URL"`)
	launch.Expanded.HeadersHelper += " $PATH; *"
	if _, seen, err := post(Wrap(launch, &safe.Masker{}, http.DefaultTransport), address); !strings.Contains(seen, "X-Seen: $PATH; *||docs|"+address) {
		t.Errorf("the server saw %q, %v", seen, err)
	}
}

func TestHelperFailureSendsNothingAndQuotesNothing(t *testing.T) {
	padded := func(size int) string { return fmt.Sprintf(`printf '%%%ds' '{"A":"hunter2"}'`, size) }
	for script, want := range map[string]string{
		`echo hunter2; echo hunter2 >&2; exit 3`: "exit status 3",
		`echo hunter2`:                           "one JSON object",
		`echo '{"A": ["hunter2"]}'`:              "one JSON object",
		`echo '{"hunter2 ": "a"}'`:               "a name that no header can have",
		`printf %s '{"A": "hunter2\r\nB: c"}'`:   "line break",
		`yes hunter2`:                            "more than 64 KiB",
		padded(model.MaxHelperBytes + 1):         "more than 64 KiB",
		padded(model.MaxHelperBytes):             "",
	} {
		var visits atomic.Int32
		address := serve(t, func(http.ResponseWriter, *http.Request) { visits.Add(1) })
		_, _, err := post(Wrap(scripted(t, address, script), &safe.Masker{}, http.DefaultTransport), address)
		if want == "" && err != nil {
			t.Errorf("%s: %v", script, err)
		} else if want != "" && (err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || visits.Load() != 0) {
			t.Errorf("%s: %d requests and the error %v; want %q", script, visits.Load(), err, want)
		}
	}
}

func TestHelperThatCannotStart(t *testing.T) {
	address := serve(t, echoHeaders)
	for line, want := range map[string]string{"./missing": "without a shell", `sh "open`: "quote is not closed", " ": "is blank"} {
		launch := scripted(t, address, "")
		launch.Expanded.HeadersHelper = line
		if _, _, err := post(Wrap(launch, &safe.Masker{}, http.DefaultTransport), address); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func TestHelperThatHangsEndsWithItsChildren(t *testing.T) {
	t.Parallel()
	address := serve(t, echoHeaders)
	launch := scripted(t, address, "sleep 600 > pipe & wait")
	pipe := filepath.Join(launch.Expanded.Cwd, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	childEnded := make(chan error)
	go func() {
		_, err := os.ReadFile(pipe)
		childEnded <- err
	}()
	if _, _, err := post(Wrap(launch, &safe.Masker{}, http.DefaultTransport), address); err == nil || !strings.Contains(err.Error(), "did not finish in 5s") {
		t.Errorf("got %v", err)
	}
	if err := <-childEnded; err != nil {
		t.Error(err)
	}
}

func TestOnlyAHelpersCredentialsAreMasked(t *testing.T) {
	address := serve(t, echoHeaders)
	const echo = "the-helpers-own-secret ap-southeast-2 application/vnd.api+json"
	for _, printed := range []string{
		`{"Authorization": "Bearer the-helpers-own-secret", "X-Region": "ap-southeast-2", "Accept": "application/vnd.api+json"}`,
		`{"Cookie": "region=eu; session=the-helpers-own-secret"}`,
		`{"X-Unheard-Of": "the-helpers-own-secret"}`,
	} {
		masker := &safe.Masker{}
		_, _, err := post(Wrap(scripted(t, address, "echo '"+printed+"'"), masker, http.DefaultTransport), address)
		if got := masker.String(echo); err != nil || got != safe.Mask+" ap-southeast-2 application/vnd.api+json" {
			t.Errorf("after %s an echo shows %q, %v", printed, got, err)
		}
	}
}
