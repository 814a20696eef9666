package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

func (c *Client) renewable(l login) bool { return c.unattended() || l.RefreshToken != "" }

// renew replaces a stale token if that takes no person. refusal is nil for a
// token that is merely due. It is no error that there is no way to renew.
//
// A refresh token may be good for one use. So one caller in one process spends
// it while the others wait and read the result, and cancelling a request does
// not stop the exchange half way.
func (c *Client) renew(ctx context.Context, stale login, refusal *challenge) error {
	if refusal != nil && refusal.stepUp && !c.unattended() {
		c.reload() // a refresh adds no scope, but another process may have stepped up
		return nil
	}
	settled := func(stored login) bool {
		return stored.differs(stale) && !stored.due() || !c.renewable(stored)
	}
	return c.share(ctx, "renew "+stale.AccessToken, func() error {
		if settled(c.reload()) {
			return nil
		}
		ctx := context.WithoutCancel(ctx)
		return c.update(ctx, func(stored login) error {
			switch {
			case settled(stored):
				return nil
			case c.unattended():
				return c.signInAsClient(ctx, stored, refusal)
			}
			return c.refresh(ctx, stored)
		})
	})
}

func (c *Client) refresh(ctx context.Context, stored login) error {
	fresh, err := c.requestToken(ctx, stored, url.Values{"grant_type": {grantRefresh}, "refresh_token": {stored.RefreshToken}})
	if refused, ok := errors.AsType[*grantError](err); ok && refused.final() {
		stored.RefreshToken = ""
		return c.save(stored)
	} else if ok && !refused.passing() {
		return signInNeeded("the token was not renewed: %w; run `patchbay mcp auth %s`", err, c.name())
	} else if err != nil {
		return fmt.Errorf("renew the token: %w; the sign-in is kept, so try again later", err)
	}
	return c.save(fresh)
}

// signInAsClient gets a token with the entry's own credentials. Call it inside [Client.update].
func (c *Client) signInAsClient(ctx context.Context, stored login, refusal *challenge) error {
	if c.options.ClientID == "" || c.config.Launch.ClientSecret == "" && c.options.PrivateKeyFile == "" {
		return signInNeeded("the client_credentials grant needs oauth.clientId, and oauth.clientSecretEnv or oauth.privateKeyFile")
	}
	draft := stored
	if refusal != nil || stored.Client.ID != c.options.ClientID {
		found, err := c.discover(ctx, refusal)
		if err != nil {
			return err
		}
		if draft, err = c.draft(found, stored); err != nil {
			return err
		}
	}
	grant := url.Values{"grant_type": {grantClientCredentials}}
	if len(draft.Scopes) > 0 {
		grant.Set("scope", strings.Join(draft.Scopes, " "))
	}
	fresh, err := c.requestToken(ctx, draft, grant)
	if refused, ok := errors.AsType[*grantError](err); ok && !refused.passing() {
		return signInNeeded("%w; check oauth.clientId, its secret or key, and oauth.scopes", err)
	} else if err != nil {
		return err
	}
	return c.save(fresh)
}
