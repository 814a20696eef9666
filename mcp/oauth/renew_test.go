package oauth

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchbay-mcp/patchbay/mcp/oauth/oauthtest"
	"github.com/patchbay-mcp/patchbay/model"
)

// raceFor has so many callers meet an expired token at the same moment.
func (w *world) raceFor(callers int32, call func() error) {
	w.Expire()
	var arrived atomic.Int32
	together := make(chan struct{})
	release := sync.OnceFunc(func() { close(together) })
	w.Change(func(options *oauthtest.Options) {
		options.Intercept = func(http.ResponseWriter, *http.Request) bool {
			if arrived.Add(1) == callers {
				release()
			}
			<-together
			return false
		}
	})
	var calls sync.WaitGroup
	for range callers {
		calls.Go(func() {
			defer release()
			if err := call(); err != nil {
				w.t.Error(err)
			}
		})
	}
	calls.Wait()
}

func TestFiveProcessesShareASingleUseRefreshToken(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	w.signedIn()
	for round := 1; round <= 2; round++ {
		w.raceFor(5, func() error {
			process := exec.CommandContext(t.Context(), os.Args[0], w.config.Workspace.ConfigDir, w.URL)
			process.Env, process.Stderr = append(os.Environ(), "OAUTH_TEST_ROLE=caller"), os.Stderr
			return process.Run()
		})
		w.wantCount(grantRefresh, round)
	}
	w.works(w.start())
}

func TestParallelCallsShareASingleUseRefreshToken(t *testing.T) {
	w := newWorld(t, oauthtest.Options{ExpiresIn: 3600})
	client := w.signedIn()
	w.raceFor(20, func() error { return call(client, w.URL) })
	w.wantCount(grantRefresh, 1)
	w.works(w.start())
}

func TestAnotherProcessesTokenMayHaveExpiredToo(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	idle := w.signedIn()
	w.Expire()
	w.works(w.start())
	w.Expire()
	w.works(idle)
	w.wantCount(grantRefresh, 2)
}

func TestServerThatTakesNoTokenEndsTheRenewals(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	client := w.signedIn()
	w.answer("/mcp", http.StatusUnauthorized, nil)
	w.needsSignIn(client, "401")
	w.wantCount(grantRefresh, maxRenewals)
}

// makeDue moves the stored token's renewal into the past.
func (w *world) makeDue() {
	client := w.start()
	stored := client.current()
	if life := time.Until(stored.RenewAt); life <= 0 || life > time.Hour-maxRenewalMargin {
		w.t.Fatalf("a token for an hour is renewed in %v", life)
	}
	stored.RenewAt = time.Unix(1, 0)
	if err := client.save(stored); err != nil {
		w.t.Fatal(err)
	}
}

func TestDueTokenIsRenewedBeforeItIsRefused(t *testing.T) {
	w := newWorld(t, oauthtest.Options{ExpiresIn: 3600})
	w.signedIn()
	w.makeDue()
	client := w.start()
	w.works(client)
	w.works(client)
	w.wantCount(grantRefresh, 1)
}

func TestOutageOfTheProviderLosesNoSignIn(t *testing.T) {
	w := newWorld(t, oauthtest.Options{ExpiresIn: 3600})
	w.signedIn()
	w.makeDue()
	w.answer("/token", http.StatusServiceUnavailable, "down")
	client := w.start()
	w.works(client)
	w.Expire()
	err := call(client, w.URL)
	if wantError(t, err, "503", "the sign-in is kept"); errors.Is(err, ErrSignInNeeded) {
		t.Error("an outage asks for a sign-in")
	}
	w.recover()
	w.works(client)
}

func TestRevokedSignInIsTriedOnce(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	client := w.signedIn()
	w.Revoke()
	w.needsSignIn(client, "expired or was revoked")
	w.needsSignIn(w.start(), "expired or was revoked")
	w.wantCount(grantRefresh, 1)
	w.signedIn()
	w.works(client)
}

func TestForgottenClientNeedsASignIn(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	client := w.signedIn()
	w.Expire()
	w.answer("/token", http.StatusUnauthorized, map[string]string{"error": "invalid_client"})
	w.needsSignIn(client, "invalid_client")
	w.recover()
	w.works(w.signedIn())
	w.wantCount("register", 2)
}

func TestCancelledCallDoesNotLoseTheRotatedToken(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	client := w.signedIn()
	w.Expire()
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	w.Change(func(options *oauthtest.Options) {
		options.Intercept = func(_ http.ResponseWriter, request *http.Request) bool {
			if request.URL.Path == "/token" {
				cancel()
				<-returned
			}
			return false
		}
	})
	if err := callWithin(ctx, client, w.URL); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(returned)
	w.works(w.start())
	w.wantCount(grantRefresh, 1)
}

func TestDamagedStoreIsNamedAndMendedBySignIn(t *testing.T) {
	w := newWorld(t, oauthtest.Options{})
	w.signedIn()
	files, _ := filepath.Glob(filepath.Join(w.config.Workspace.ConfigDir, "tokens", "*.json"))
	if err := os.WriteFile(files[0], []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	w.needsSignIn(w.start(), files[0]+" is damaged")
	w.signedIn()
	w.works(w.start())
}

func TestClientCredentialsWithASecret(t *testing.T) {
	w := newWorld(t, oauthtest.Options{Client: &oauthtest.Client{ID: "robot", Secret: "the-robot's-secret"}, ExpiresIn: 3600})
	w.config.Launch.Expanded.OAuth = &model.OAuth{ClientID: "robot", Grant: grantClientCredentials}
	w.needsSignIn(w.start(), "oauth.clientSecretEnv")
	w.config.Launch.ClientSecret = "a-mistaken-secret"
	w.needsSignIn(w.start(), "invalid_client")

	w.config.Launch.ClientSecret = "the-robot's-secret"
	before := w.Count(grantClientCredentials)
	for i, change := range []func(){
		func() {}, w.Expire, w.makeDue, func() { w.Change(func(options *oauthtest.Options) { options.Scope = "write" }) },
	} {
		change()
		w.works(w.start())
		w.works(w.start())
		w.wantCount(grantClientCredentials, before+i+1)
	}
	if err := w.start().SignIn(t.Context(), nil); err != nil {
		t.Error(err)
	}
	w.wantCount("authorize", 0)
}

func TestClientCredentialsWithAKey(t *testing.T) {
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	p256, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	p384, _ := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	_, edwards, _ := ed25519.GenerateKey(rand.Reader)
	for _, key := range []crypto.Signer{rsaKey, p256, p384, edwards} {
		w := newWorld(t, oauthtest.Options{Client: &oauthtest.Client{ID: "robot", Key: key.Public()}})
		file := filepath.Join(t.TempDir(), "key.pem")
		w.config.Launch.Expanded.OAuth = &model.OAuth{ClientID: "robot", Grant: grantClientCredentials, PrivateKeyFile: file}
		wantError(t, call(w.start(), w.URL), "read oauth.privateKeyFile")
		der, err := x509.MarshalPKCS8PrivateKey(key)
		if err = errors.Join(err, os.WriteFile(file, der, 0o600)); err != nil {
			t.Fatal(err)
		}
		wantError(t, call(w.start(), w.URL), "as PEM")
		if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
		w.works(w.start())
	}
}
