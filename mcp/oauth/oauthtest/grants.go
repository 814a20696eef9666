package oauthtest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// grant is what a code or a token stands for.
type grant struct {
	client, scope, challenge, redirect string
	spent                              bool
}

func refuse(w http.ResponseWriter, code string) {
	Reply(w, http.StatusBadRequest, map[string]string{"error": code})
}

func (p *Provider) mint(kind string) string {
	secret := kind + "-" + rand.Text()
	p.secrets = append(p.secrets, secret)
	return secret
}

func (p *Provider) register(w http.ResponseWriter, r *http.Request) {
	var wish oauthex.ClientRegistrationMetadata
	if json.NewDecoder(r.Body).Decode(&wish) != nil || len(wish.RedirectURIs) != 1 {
		refuse(w, "invalid_client_metadata")
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts["register"]++
	client := Client{ID: rand.Text(), RedirectURI: wish.RedirectURIs[0]}
	if wish.TokenEndpointAuthMethod != "none" {
		client.Secret = p.mint("secret")
	}
	p.clients[client.ID] = client
	Reply(w, http.StatusCreated, map[string]string{
		"client_id": client.ID, "client_secret": client.Secret, "token_endpoint_auth_method": wish.TokenEndpointAuthMethod,
	})
}

// authorize has no login page: it sends the browser straight back.
func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts["authorize"]++
	query := r.URL.Query()
	client, known := p.clients[query.Get("client_id")]
	if !known || query.Get("redirect_uri") != client.RedirectURI || query.Get("code_challenge_method") != "S256" || query.Get("resource") != p.URL {
		refuse(w, "invalid_request")
		return
	}
	reply := url.Values{"state": {query.Get("state")}, "iss": {p.Issuer}}
	if p.options.Refuse {
		reply.Set("error", "access_denied")
		reply.Set("error_description", "the user said no")
	} else {
		reply.Set("code", p.mint("code"))
		p.codes[reply.Get("code")] = grant{client: client.ID, scope: query.Get("scope"), challenge: query.Get("code_challenge"), redirect: client.RedirectURI}
	}
	http.Redirect(w, r, client.RedirectURI+"?"+reply.Encode(), http.StatusFound)
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	kind := r.PostFormValue("grant_type")
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts[kind]++
	client, proved := p.identify(r)
	if !proved {
		refuse(w, "invalid_client")
		return
	}
	granted, good := p.redeem(kind, client, r.PostForm)
	if !good || granted.client != client || r.PostFormValue("resource") != p.URL {
		refuse(w, "invalid_grant")
		return
	}
	access := p.mint("access")
	p.access[access] = granted
	answer := map[string]any{"access_token": access, "token_type": "bearer"}
	if kind != "client_credentials" {
		refresh := p.mint("refresh")
		p.refreshes[refresh], answer["refresh_token"] = granted, refresh
	}
	if p.options.ExpiresIn != 0 {
		answer["expires_in"] = p.options.ExpiresIn
	}
	Reply(w, http.StatusOK, answer)
}

func (p *Provider) identify(r *http.Request) (id string, proved bool) {
	if id, secret, ok := r.BasicAuth(); ok && !p.options.SecretInForm {
		return id, secret != "" && url.QueryEscape(p.clients[id].Secret) == secret
	}
	id = r.PostFormValue("client_id")
	client, known := p.clients[id]
	if p.options.SecretInForm {
		return id, known && client.Secret == r.PostFormValue("client_secret")
	}
	if client.Key == nil {
		return id, known && client.Secret == ""
	}
	_, err := jwt.Parse(r.PostFormValue("client_assertion"), func(*jwt.Token) (any, error) { return client.Key, nil },
		jwt.WithAudience(p.Issuer), jwt.WithIssuer(id), jwt.WithSubject(id), jwt.WithExpirationRequired())
	return id, err == nil
}

func (p *Provider) redeem(kind, client string, form url.Values) (grant, bool) {
	switch kind {
	case "authorization_code":
		granted, known := p.codes[form.Get("code")]
		delete(p.codes, form.Get("code"))
		return granted, known && granted.redirect == form.Get("redirect_uri") &&
			granted.challenge == oauth2.S256ChallengeFromVerifier(form.Get("code_verifier"))
	case "refresh_token":
		granted, known := p.refreshes[form.Get("refresh_token")]
		if granted.spent {
			clear(p.access)
			clear(p.refreshes)
			return grant{}, false
		}
		p.refreshes[form.Get("refresh_token")] = grant{spent: true}
		return granted, known
	}
	return grant{client: client, scope: form.Get("scope")}, kind == "client_credentials"
}
