package oauth

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/mcp/oauth/oauthtest"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

func TestTapSeesTheSignInButNoCredential(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	var frames []model.Frame
	w.config.Tap = func(frame model.Frame) { frames = append(frames, frame) }
	w.config.Launch.Expanded.URL += "?key=short"
	client := w.signedIn()
	w.Expire()
	w.works(client)

	shown := asJSON(t, frames)
	for _, part := range []string{"POST " + w.Issuer + "/register", `"status":401`, `"grant_type":"refresh_token"`, `"code_verifier":"` + safe.Mask, `"token_endpoint":`} {
		if !strings.Contains(shown, part) {
			t.Errorf("the frames lack %s: %s", part, shown)
		}
	}
	for _, secret := range w.Secrets() {
		if strings.Contains(shown, secret) || !w.config.Masker.Holds([]byte(secret)) {
			t.Errorf("%s is shown, or unknown to the masker", secret)
		}
	}
	if strings.Contains(shown, "key=short") {
		t.Error("the URL's query is shown")
	}
}

func TestStoredCredentialsAreMaskedBeforeUse(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	stored := w.signedIn().current()
	w.config.Masker = &safe.Masker{}
	w.Change(func(options *oauthtest.Options) {
		options.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			for _, secret := range []string{stored.AccessToken, stored.RefreshToken, stored.Client.Secret} {
				if !w.config.Masker.Holds([]byte(secret)) {
					t.Errorf("%s is unknown to the masker", secret)
				}
			}
		})
	})
	client := w.start()
	w.works(client)

	w.Expire()
	w.answer("/token", http.StatusBadRequest, map[string]string{"error": "invalid_request", "error_description": "bad " + stored.RefreshToken})
	w.needsSignIn(client, "bad "+safe.Mask)
}

func TestNoOtherEntryOrURLGetsTheToken(t *testing.T) {
	for name, change := range map[string]func(*model.Launch){
		"scope": func(launch *model.Launch) { launch.ID.Scope = model.ScopeProject },
		"file":  func(launch *model.Launch) { launch.ID.Source = "clone/.mcp.json" },
		"name":  func(launch *model.Launch) { launch.ID.Name = "other" },
		"URL":   func(launch *model.Launch) { launch.Expanded.URL += "/other" },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, oauthtest.Options{})
			w.signedIn()
			change(&w.config.Launch)
			w.needsSignIn(w.start(), "401")
		})
	}
}

func TestCredentialsReachNoOtherOrigin(t *testing.T) {
	var leaks atomic.Int32
	other := oauthtest.New(t, oauthtest.Options{Intercept: func(_ http.ResponseWriter, request *http.Request) bool {
		if request.Header.Get("Authorization")+request.Header.Get("X-Api-Key")+request.PostFormValue("refresh_token") != "" {
			leaks.Add(1)
		}
		return true
	}})
	w := newWorld(t, oauthtest.Options{})
	w.config.Launch.Expanded.Headers = map[string]string{"X-Api-Key": "for the gateway"}
	client := w.signedIn()
	if err := call(client, other.URL); err != nil {
		t.Error(err)
	}
	w.Expire()
	for _, path := range []string{"/mcp", "/token"} {
		w.Change(func(options *oauthtest.Options) {
			options.Intercept = func(response http.ResponseWriter, request *http.Request) bool {
				if request.URL.Path == "/token" && request.Header.Get("X-Api-Key") != "" {
					leaks.Add(1)
				}
				if request.URL.Path == path {
					http.Redirect(response, request, other.URL, http.StatusTemporaryRedirect)
				}
				return request.URL.Path == path
			}
		})
		// This client follows any redirect, so the layers beneath it must keep the credentials back.
		if err := call(client, w.URL); path == "/token" {
			wantError(t, err, "another origin")
		} else if err != nil {
			t.Error(err)
		}
	}
	if leaks.Load() != 0 {
		t.Errorf("%d requests took a credential elsewhere", leaks.Load())
	}
}

func TestRedactHidesEveryFieldThatIsNotPublic(t *testing.T) {
	names := rapid.OneOf(rapid.SampledFrom([]string{"access_token", "code", "client_secret", "authed_user"}), rapid.StringMatching(`x[a-z_]{0,8}`))
	rapid.Check(t, func(rt *rapid.T) {
		name, secret := names.Draw(rt, "name"), rapid.StringMatching(`[A-Z]{3,20}`).Draw(rt, "secret")
		for _, body := range []string{
			url.Values{name: {secret}, "scope": {"read"}}.Encode(),
			asJSON(t, map[string]any{name: secret, "scope": "read"}),
			asJSON(t, map[string]any{name: map[string]string{"scope": secret}, "scope": "read"}),
		} {
			if shown := string(redact([]byte(body), &safe.Masker{})); strings.Contains(shown, secret) || !strings.Contains(shown, `"scope":"read"`) {
				rt.Fatalf("%s is shown as %s", body, shown)
			}
		}
	})
}

func TestErrorCodeIsNotTakenForACredential(t *testing.T) {
	masker := &safe.Masker{}
	if redact([]byte(`{"code":"invalid_request_error"}`), masker); !masker.Empty() {
		t.Error("an ordinary word would be masked everywhere")
	}
}

func FuzzRedact(f *testing.F) {
	for _, seed := range []string{`{"access_token":"a"}`, `code=a&scope=%zz`, `null`, `[1]`, `<html>`, `{"scope":`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if shown := redact(body, &safe.Masker{}); shown != nil && !json.Valid(shown) {
			t.Errorf("%q is no JSON", shown)
		}
	})
}
