// Package secret keeps each server's sign-in: in the system keyring where
// there is one, else in a file that only the user can read.
package secret

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/disk"
)

const formatVersion = 1

// Slot is the place of one secret. It belongs to one entry at one URL, so no
// other entry, and no later URL of the same entry, can read it.
type Slot struct {
	server  model.ServerID
	path    string
	keyring *vault // nil where there is none
}

// file exists for every secret, so that a server without one costs no keyring access.
type file struct {
	Version int            `json:"version"`
	Server  model.ServerID `json:"server"`
	// Keyring is true once the keyring has taken a copy. Secret, if set, is newer.
	Keyring bool            `json:"keyring,omitempty"`
	Secret  json.RawMessage `json:"secret,omitempty"`
}

// For names the slot of a server at a URL. It does no I/O.
func For(workspace model.Workspace, server model.ServerID, url string) *Slot {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", []string{string(server.Scope), server.Source, server.Name, url}))
	path := filepath.Join(workspace.ConfigDir, "tokens", hex.EncodeToString(digest[:16])+".json")
	return &Slot{server: server, path: path, keyring: systemVault(workspace.Env, path)}
}

// Lock keeps other processes out while the caller reads, changes and saves the secret.
func (s *Slot) Lock(ctx context.Context) (unlock func(), err error) {
	return disk.Lock(ctx, s.path+".lock")
}

// Load returns the secret, or nil if there is none.
func (s *Slot) Load() (json.RawMessage, error) {
	stored, err := s.read()
	if err != nil || stored.Secret != nil || !stored.Keyring {
		return stored.Secret, err
	}
	if s.keyring == nil {
		return nil, errors.New("it is in the system keyring, which is turned off")
	}
	return s.keyring.get()
}

// Save replaces the secret. One that fell back to the file stays there, so a
// keyring write that ends after its time limit cannot bring back an old value.
func (s *Slot) Save(secret json.RawMessage) error {
	before, _ := s.read() // an unreadable file is replaced
	next := file{Version: formatVersion, Server: s.server, Keyring: before.Keyring, Secret: secret}
	if s.keyring != nil && before.Secret == nil && s.keyring.set(secret) == nil {
		next.Keyring, next.Secret = true, nil
	}
	data, err := json.MarshalIndent(next, "", "  ")
	if err != nil {
		return err
	}
	// Replace keeps the mode of an existing file, which a restored backup may have widened.
	if err := os.Chmod(s.path, disk.FileMode); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return disk.Replace(s.path, append(data, '\n'))
}

// Delete forgets the secret, once any change in progress has ended.
func (s *Slot) Delete(ctx context.Context) error {
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	stored, _ := s.read() // an unreadable file is removed too
	if err := os.Remove(s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if stored.Keyring && s.keyring != nil {
		return s.keyring.delete()
	}
	return nil
}

func (s *Slot) read() (file, error) {
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return file{}, nil
	} else if err != nil {
		return file{}, err
	}
	var stored file
	if json.Unmarshal(data, &stored) != nil {
		return file{}, fmt.Errorf("%s is damaged", s.path) // the decoder's message may quote the secret
	}
	if stored.Version != formatVersion {
		return file{}, fmt.Errorf("%s has format %d, and this patchbay reads format %d", s.path, stored.Version, formatVersion)
	}
	return stored, nil
}
