package oauth

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
)

func TestBrowseStartsTheChosenBrowser(t *testing.T) {
	visits := make(chan string)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { visits <- request.URL.RawQuery }))
	defer server.Close()
	for _, choice := range []string{os.Args[0], `"` + os.Args[0] + `" --new-tab %s`, "missing" + string(os.PathListSeparator) + os.Args[0]} {
		if err := Browse(model.Environment{"BROWSER=" + choice, "OAUTH_TEST_ROLE=browser"}, server.URL+"?a=$(b)&c"); err != nil {
			t.Fatal(err)
		}
		if query := <-visits; query != "a=$(b)&c" {
			t.Errorf("%s opened the query %q", choice, query)
		}
	}
}

func TestBrowseOpensOnlyTheWeb(t *testing.T) {
	env := model.Environment{"BROWSER=/no/browser"}
	for _, address := range []string{"file:///etc/hosts", "--new-window", "vscode://open", "https:", ""} {
		wantError(t, Browse(env, address), "only http and https")
	}
	wantError(t, Browse(env, "https://login.example"), "$BROWSER did not start")
}

func TestAddressIsAlwaysAnArgumentOfItsOwn(t *testing.T) {
	if got := withAddress([]string{"-c", "open %s"}, "address"); !slices.Equal(got, []string{"-c", "open %s", "address"}) {
		t.Errorf("got %q", got)
	}
}

func TestPasteAsPeopleCopyIt(t *testing.T) {
	for _, text := range []string{
		"http://localhost:1/callback?code=a%2Fb&state=S", " 'http://localhost:1/call\r\nback?state=S&code=a%2Fb#_=_'\n", "code=a%2Fb&state=S",
	} {
		redirect := &callback{state: "S", replies: make(chan url.Values, 1)}
		if err := redirect.paste(text); err != nil || (<-redirect.replies).Get("code") != "a/b" {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzPaste(f *testing.F) {
	for _, seed := range []string{"http://localhost/?code=a&state=S", "error=a&state=S", "code=a", "?%", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		redirect := &callback{state: "S", replies: make(chan url.Values, 1)}
		if err := redirect.paste(text); (err == nil) != (len(redirect.replies) == 1) || err == nil && (<-redirect.replies).Get("state") != "S" {
			t.Errorf("%q was delivered without the state, or lost: %v", text, err)
		}
	})
}
