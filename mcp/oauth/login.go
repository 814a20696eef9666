package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// login is what a sign-in leaves behind, and the stored form of it.
type login struct {
	Issuer   string       `json:"issuer,omitempty"`
	TokenURL string       `json:"tokenUrl,omitempty"`
	Resource string       `json:"resource,omitempty"`
	Client   registration `json:"client,omitzero"`

	AccessToken  string `json:"accessToken,omitempty"`
	RefreshToken string `json:"refreshToken,omitempty"`
	// RenewAt is a little before the access token expires; zero if that is not known.
	RenewAt time.Time `json:"renewAt,omitzero"`
	Scopes  []string  `json:"scopes,omitempty"`
	// Wanted are scopes that the server has since demanded, for the next sign-in to add.
	Wanted []string `json:"wanted,omitempty"`
}

func (l login) due() bool { return !l.RenewAt.IsZero() && !time.Now().Before(l.RenewAt) }

// differs reports whether l has a token that was issued apart from the other's.
func (l login) differs(other login) bool {
	return l.AccessToken != "" && (l.AccessToken != other.AccessToken || !l.RenewAt.Equal(other.RenewAt))
}

// store is where a login is kept: a secret.Slot, or memory.
type store interface {
	Lock(ctx context.Context) (unlock func(), err error)
	Load() (json.RawMessage, error)
	Save(secret json.RawMessage) error
	Delete(ctx context.Context) error
}

// current returns the login in use, reading the store the first time.
func (c *Client) current() login {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.loaded {
		c.login, c.unreadable = c.read()
		c.loaded = true
	}
	return c.login
}

// reload returns the stored login, which another process may have changed, and puts it in use.
// If it cannot be read, the one in use stays.
func (c *Client) reload() login {
	c.mu.Lock()
	defer c.mu.Unlock()
	var stored login
	if stored, c.unreadable = c.read(); c.unreadable == nil {
		c.login = stored
	}
	c.loaded = true
	return c.login
}

func (c *Client) hold(l login) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.login, c.unreadable, c.loaded = l, nil, true
}

func (c *Client) read() (login, error) {
	var stored login
	data, err := c.store.Load()
	if err != nil || data == nil {
		return stored, err
	}
	if json.Unmarshal(data, &stored) != nil {
		return login{}, errors.New("it is damaged")
	}
	c.config.Masker.Add(stored.AccessToken, stored.RefreshToken, stored.Client.Secret)
	return stored, nil
}

// update changes the stored login while no other process can.
func (c *Client) update(ctx context.Context, change func(stored login) error) error {
	unlock, err := c.store.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return change(c.reload())
}

// save stores a login and puts it in use. Call it inside [Client.update].
func (c *Client) save(l login) error {
	data, err := json.Marshal(l)
	if err == nil {
		err = c.store.Save(data)
	}
	c.hold(l)
	if err != nil {
		return fmt.Errorf("store the sign-in: %w", err)
	}
	return nil
}

// union joins lists of scopes, in order and without repeats.
func union(lists ...[]string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(slices.Concat(lists...), func(scope string) bool {
		repeat := seen[scope]
		seen[scope] = true
		return repeat
	})
}

// memory is the store of a transient server.
type memory struct {
	changing, access sync.Mutex
	secret           json.RawMessage
}

func (m *memory) Lock(context.Context) (func(), error) {
	m.changing.Lock()
	return m.changing.Unlock, nil
}

func (m *memory) Load() (json.RawMessage, error) {
	m.access.Lock()
	defer m.access.Unlock()
	return m.secret, nil
}

func (m *memory) Save(secret json.RawMessage) error {
	m.access.Lock()
	defer m.access.Unlock()
	m.secret = secret
	return nil
}

func (m *memory) Delete(context.Context) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	return m.Save(nil)
}
