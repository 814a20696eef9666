// Package oauth signs in to remote MCP servers and keeps their tokens fresh.
//
// Requests never start a sign-in that needs a person: they fail with
// [ErrSignInNeeded], and the user's own action leads to [Client.SignIn].
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/secret"
)

// ErrSignInNeeded is wrapped by the error of a request that the server turned
// away for its credentials. Such a request has not run. The error's text gives
// the cause and the next step.
var ErrSignInNeeded = errors.New("sign-in needed")

// Config describes the server that a [Client] signs in to.
type Config struct {
	Launch    model.Launch
	Workspace model.Workspace
	// Masker learns each credential before anything else can see it.
	Masker *safe.Masker
	// Tap, if set, receives the sign-in requests and their answers, without credentials.
	Tap func(model.Frame)
	// Transient keeps the tokens in memory, for a server of which nothing is stored.
	Transient bool
}

// Client holds the sign-in of one server. It is safe for concurrent use, and is
// meant to outlive the server's connections.
type Client struct {
	config  Config
	options model.OAuth
	server  *url.URL
	store   store
	web     func() (*http.Client, error)
	flights singleflight.Group

	mu         sync.Mutex
	loaded     bool
	login      login
	unreadable error      // why the stored login could not be read
	challenge  *challenge // the server's latest
}

// New returns the client of one server. It does no I/O.
func New(config Config) *Client {
	entry := config.Launch.Expanded
	c := &Client{config: config, store: &memory{}}
	if entry.OAuth != nil {
		c.options = *entry.OAuth
	}
	var err error
	if c.server, err = url.Parse(entry.URL); err != nil {
		c.server = &url.URL{} // the origin of no request
	}
	if !config.Transient {
		c.store = secret.For(config.Workspace, config.Launch.ID, entry.URL)
	}
	c.web = sync.OnceValues(c.newWebClient)
	return c
}

// SignOut forgets the server's tokens.
func (c *Client) SignOut() error {
	err := c.store.Delete(context.Background())
	c.hold(login{})
	c.remember(nil)
	return err
}

func (c *Client) name() string { return c.config.Launch.ID.Name }

// unattended reports whether the entry signs in as itself, with no person.
func (c *Client) unattended() bool { return c.options.Grant == grantClientCredentials }

// bringsHeader reports whether the entry's own Authorization header stands in for a sign-in.
func (c *Client) bringsHeader() bool {
	for name := range c.config.Launch.Expanded.Headers {
		if strings.EqualFold(name, "Authorization") {
			return c.config.Launch.Expanded.OAuth == nil
		}
	}
	return false
}

// quote makes a server's words fit for an error message.
func (c *Client) quote(text string) string {
	return safe.Clip(safe.Line(c.config.Masker.String(text)), 300)
}

func signInNeeded(format string, args ...any) error {
	return model.FaultNeedsUser.Errorf("%w: %w", ErrSignInNeeded, fmt.Errorf(format, args...))
}

// share runs work once for all who ask under the same key while it lasts. If
// the one whose work it is gives up, the next one starts its own.
func (c *Client) share(ctx context.Context, key string, work func() error) error {
	for ctx.Err() == nil {
		select {
		case result := <-c.flights.DoChan(key, func() (any, error) { return ctx, work() }):
			if owner, _ := result.Val.(context.Context); result.Err == nil || owner.Err() == nil {
				return result.Err
			}
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
