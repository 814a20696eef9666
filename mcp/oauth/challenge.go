package oauth

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/patchbay-mcp/patchbay/model"
)

// challenge is what a server said as it turned a request away.
type challenge struct {
	status      int
	metadataURL string
	scopes      []string
	stepUp      bool // the token is good, but lacks the scopes
}

// challengeOf returns nil for an answer that a sign-in would not change.
func challengeOf(response *http.Response) *challenge {
	if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return nil
	}
	found := &challenge{status: response.StatusCode}
	for _, line := range response.Header.Values("WWW-Authenticate") {
		// The parser refuses empty values, which servers do send. Without the
		// header, the well-known addresses remain.
		offers, _ := oauthex.ParseWWWAuthenticate([]string{strings.ReplaceAll(line, `=""`, `=" "`)})
		for _, offer := range offers {
			if offer.Scheme == "bearer" {
				found.metadataURL = strings.TrimSpace(offer.Params["resource_metadata"])
				found.scopes = strings.Fields(offer.Params["scope"])
				found.stepUp = offer.Params["error"] == "insufficient_scope"
				return found
			}
		}
	}
	if response.StatusCode == http.StatusForbidden {
		return nil
	}
	return found
}

func (c *Client) remember(latest *challenge) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.challenge = latest
}

// latestChallenge returns what the server last demanded, asking it without a
// token if need be. It is nil for a server that demands nothing.
func (c *Client) latestChallenge(ctx context.Context) (*challenge, error) {
	c.mu.Lock()
	latest := c.challenge
	c.mu.Unlock()
	var err error
	transport := c.config.Launch.Expanded.Type
	if latest == nil && transport != model.TransportSSE {
		latest, err = c.probe(ctx, http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	}
	if latest == nil && err == nil && transport != model.TransportHTTP {
		latest, err = c.probe(ctx, http.MethodGet, "")
	}
	return latest, err
}

func (c *Client) probe(ctx context.Context, method, body string) (*challenge, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.server.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json, text/event-stream")
	request.Header.Set("Content-Type", "application/json")
	response, err := c.do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check that the server is up, and its url", err)
	}
	_ = response.Body.Close()
	return challengeOf(response), nil
}
