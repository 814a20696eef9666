package secret

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/patchbay-mcp/patchbay/model"
)

const (
	service = "patchbay"
	// keyringPatience bounds each access, as a locked or mute keyring may never answer.
	keyringPatience = 5 * time.Second
)

var errMute = errors.New("it does not answer, and may be locked")

// backend is the part of a keyring that a vault uses.
type backend interface {
	Get(service, account string) (string, error)
	Set(service, account, secret string) error
	Delete(service, account string) error
}

// vault is one item of a keyring.
type vault struct {
	backend backend
	account string
	overdue atomic.Int32 // accesses that were given up and have not ended
}

func systemVault(env model.Environment, account string) *vault {
	if env.Get("PATCHBAY_KEYRING") == "off" {
		return nil
	}
	return &vault{backend: system{env}, account: account}
}

func (v *vault) get() ([]byte, error) {
	secret, err := v.patiently(func() (string, error) { return v.backend.Get(service, v.account) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("system keyring: %w", err)
	}
	return []byte(secret), nil
}

func (v *vault) set(secret []byte) error {
	_, err := v.patiently(func() (string, error) { return "", v.backend.Set(service, v.account, string(secret)) })
	return err
}

func (v *vault) delete() error {
	_, err := v.patiently(func() (string, error) { return "", v.backend.Delete(service, v.account) })
	if err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return fmt.Errorf("the sign-in is forgotten, but its item %q is still in the system keyring; remove it there: %w", v.account, err)
	}
	return nil
}

// patiently gives up on an access that takes too long, since none can be cancelled.
// Until that one ends, others fail at once.
func (v *vault) patiently(access func() (string, error)) (string, error) {
	if v.overdue.Load() > 0 {
		return "", errMute
	}
	type outcome struct {
		value string
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := access()
		done <- outcome{value, err}
	}()
	select {
	case result := <-done:
		return result.value, result.err
	case <-time.After(keyringPatience):
		v.overdue.Add(1)
		go func() {
			<-done
			v.overdue.Add(-1)
		}()
		return "", errMute
	}
}

// system is the keyring of the user's desktop session.
type system struct{ env model.Environment }

var errNoBus = errors.New("this session has no D-Bus to reach it by")

// reachable keeps the library from launching a bus of its own, which would outlive patchbay.
func (s system) reachable() bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" || s.env.Get("DBUS_SESSION_BUS_ADDRESS") != "" {
		return true
	}
	folder := s.env.Get("XDG_RUNTIME_DIR")
	_, err := os.Stat(filepath.Join(folder, "bus"))
	return folder != "" && err == nil
}

func (s system) Get(service, account string) (string, error) {
	if !s.reachable() {
		return "", errNoBus
	}
	return keyring.Get(service, account)
}

func (s system) Set(service, account, secret string) error {
	if !s.reachable() {
		return errNoBus
	}
	return keyring.Set(service, account, secret)
}

func (s system) Delete(service, account string) error {
	if !s.reachable() {
		return errNoBus
	}
	return keyring.Delete(service, account)
}
