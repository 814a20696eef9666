package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/patchbay-mcp/patchbay/mcp/headers"
)

const (
	grantCode              = "authorization_code"
	grantRefresh           = "refresh_token"
	grantClientCredentials = "client_credentials"

	// maxRenewalMargin is how early a long-lived token is renewed.
	maxRenewalMargin = 30 * time.Second
)

// grantError is a token endpoint's refusal, whatever status it came with.
type grantError struct {
	status int
	code   string
	text   string
}

func (e *grantError) Error() string { return e.text }

// final reports whether the same grant can never work again.
func (e *grantError) final() bool { return e.code == "invalid_grant" }

// passing reports whether the endpoint is in trouble, and not the grant.
func (e *grantError) passing() bool {
	return e.status >= http.StatusInternalServerError || e.status == http.StatusTooManyRequests ||
		e.code == "temporarily_unavailable" || e.code == "server_error"
}

// requestToken makes a grant at l's token endpoint, and returns l with the tokens it yields.
func (c *Client) requestToken(ctx context.Context, l login, grant url.Values) (login, error) {
	web, err := c.web()
	if err != nil {
		return login{}, err
	}
	// This one type of x/oauth2 sends any grant with any parameter; its own refresh omits resource.
	request := clientcredentials.Config{ClientID: l.Client.ID, TokenURL: l.TokenURL, EndpointParams: grant}
	grant.Set("resource", l.Resource)
	if err := c.authenticate(&request, l); err != nil {
		return login{}, err
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, web))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return login{}, c.grantError(l, refusal)
	} else if err != nil {
		return login{}, fmt.Errorf("get a token from %s: %w", l.TokenURL, headers.WithoutURL(err))
	}
	c.config.Masker.Add(token.AccessToken, token.RefreshToken)
	l.AccessToken, l.RefreshToken, l.RenewAt = token.AccessToken, token.RefreshToken, time.Time{}
	if !token.Expiry.IsZero() {
		l.RenewAt = token.Expiry.Add(-min(maxRenewalMargin, time.Until(token.Expiry)/10)).UTC()
	}
	if granted, _ := token.Extra("scope").(string); granted != "" && grant.Get("grant_type") == grantCode {
		l.Scopes = strings.Fields(granted)
	}
	return l, nil
}

func (c *Client) grantError(l login, refusal *oauth2.RetrieveError) error {
	cause := cmp.Or(c.describe(refusal.ErrorCode, refusal.ErrorDescription), "status "+c.quote(refusal.Response.Status))
	return &grantError{refusal.Response.StatusCode, refusal.ErrorCode, fmt.Sprintf("%s gave no token: %s", l.TokenURL, cause)}
}

// describe words an OAuth error.
func (c *Client) describe(code, description string) string {
	if description == "" {
		return c.quote(code)
	}
	return fmt.Sprintf("%s (%s)", c.quote(code), c.quote(description))
}

// authenticate adds the client's proof of identity to a token request.
func (c *Client) authenticate(request *clientcredentials.Config, l login) error {
	request.ClientSecret, request.AuthStyle = l.Client.Secret, oauth2.AuthStyleInParams
	if l.Client.ID == c.options.ClientID || l.Client.ID == c.options.ClientMetadataURL {
		if c.options.PrivateKeyFile != "" {
			assertion, err := signAssertion(c.options.PrivateKeyFile, l.Client.ID, l.Issuer)
			request.EndpointParams.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
			request.EndpointParams.Set("client_assertion", assertion)
			return err
		}
		request.ClientSecret = c.config.Launch.ClientSecret
	}
	switch basic, post := slices.Contains(l.Client.Methods, methodBasic), slices.Contains(l.Client.Methods, methodPost); {
	case request.ClientSecret == "":
	case basic == post: // which of them this client is registered for is not known
		request.AuthStyle = oauth2.AuthStyleAutoDetect
	case basic:
		request.AuthStyle = oauth2.AuthStyleInHeader
	}
	return nil
}
