package oauth

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/patchbay-mcp/patchbay/mcp/headers"
)

// maxRenewals is two, as the first may only find another process's token, which has expired too.
const maxRenewals = 2

// Wrap sends the server's token with each request to its origin. It renews a
// token that is due or refused, and then repeats the request. Where only a
// person can help, the error wraps [ErrSignInNeeded]. A 403 that does not ask
// for a token is passed on as a response.
//
// base should come from [headers.Wrap], so that a headersHelper sees a 401 first.
func (c *Client) Wrap(base http.RoundTripper) http.RoundTripper { return bearer{c, base} }

type bearer struct {
	*Client
	base http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	switch {
	case !headers.SameOrigin(request.URL, b.server):
		return b.base.RoundTrip(request)
	case !b.bringsHeader():
		return b.sendSignedIn(request)
	}
	response, refusal, err := b.send(request, login{})
	if refusal != nil {
		return nil, b.turnedAway(request.Context(), refusal)
	}
	return response, err
}

func (b bearer) sendSignedIn(request *http.Request) (*http.Response, error) {
	ctx, used := request.Context(), b.current()
	var failure error
	if used.due() && b.renewable(used) {
		// If this fails the old token is tried, as the server may still take it.
		failure = b.renew(ctx, used, nil)
		used = b.current()
	}
	for renewals := 0; ; renewals++ {
		response, refusal, err := b.send(request, used)
		if refusal == nil {
			return response, err
		}
		if failure == nil && renewals < maxRenewals {
			failure = b.renew(ctx, used, refusal)
		}
		if failure != nil {
			return nil, failure
		}
		fresh := b.current()
		if request = headers.Rewind(request); request == nil || renewals == maxRenewals || !fresh.differs(used) {
			return nil, b.turnedAway(ctx, refusal)
		}
		used = fresh
	}
}

// send returns a response, the server's refusal, or an error.
func (b bearer) send(request *http.Request, with login) (*http.Response, *challenge, error) {
	if with.AccessToken != "" {
		outgoing := *request
		outgoing.Header = make(http.Header, len(request.Header)+1)
		maps.Copy(outgoing.Header, request.Header)
		outgoing.Header.Set("Authorization", "Bearer "+with.AccessToken)
		request = &outgoing
	}
	response, err := b.base.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	refusal := challengeOf(response)
	if refusal == nil {
		return response, nil, nil
	}
	_ = response.Body.Close()
	b.remember(refusal)
	return nil, refusal, nil
}

// turnedAway explains a refusal that no new token could cure.
func (c *Client) turnedAway(ctx context.Context, refusal *challenge) error {
	c.mu.Lock()
	held, unreadable := c.login, c.unreadable
	c.mu.Unlock()
	answer := fmt.Sprintf("the server answered %d %s", refusal.status, http.StatusText(refusal.status))
	next := fmt.Sprintf("run `patchbay mcp auth %s`", c.name())
	if c.config.Transient {
		next = "run the command again with --login"
	}
	switch {
	case c.bringsHeader():
		return signInNeeded("%s to the entry's Authorization header; correct its value, or remove it to sign in with OAuth", answer)
	case c.unattended():
		return signInNeeded("%s to a new token for client %s; check what that client may do, and oauth.scopes", answer, c.options.ClientID)
	case unreadable != nil:
		return signInNeeded("%s, and the stored sign-in cannot be read: %v; mend that, or %s", answer, unreadable, next)
	case refusal.stepUp && held.AccessToken != "":
		needed := signInNeeded("%s, as it needs more scopes (%s); %s", answer, c.quote(strings.Join(refusal.scopes, " ")), next)
		return errors.Join(needed, c.want(ctx, refusal.scopes))
	case held.AccessToken != "":
		return signInNeeded("%s, as the sign-in has expired or was revoked; %s", answer, next)
	case c.config.Launch.Expanded.HeadersHelper != "":
		return signInNeeded("%s; check what the headersHelper prints, or %s", answer, next)
	}
	return signInNeeded("%s; %s, or give the entry an Authorization header", answer, next)
}

// want stores the scopes that the server demands, since the sign-in that adds
// them may be made by another process.
func (c *Client) want(ctx context.Context, scopes []string) error {
	return c.update(ctx, func(stored login) error {
		wanted := union(stored.Wanted, scopes)
		if len(wanted) == len(stored.Wanted) {
			return nil
		}
		stored.Wanted = wanted
		return c.save(stored)
	})
}
