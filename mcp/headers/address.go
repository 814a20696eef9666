package headers

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/patchbay-mcp/patchbay/store/config"
)

// ParseWeb returns nil for anything but an http or https address.
func ParseWeb(address string) *url.URL {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return nil
	}
	return parsed
}

// SameOrigin reports whether two URLs have the same scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// Public returns a URL without the parts that may hold a credential.
func Public(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}).String()
}

// Rehome corrects an address that a server gives for itself as it sees itself:
// without the TLS that a proxy adds, or under another name for this machine.
// Any other address comes back as it is.
func Rehome(given, home *url.URL) *url.URL {
	proxied := given.Scheme == "http" && home.Scheme == "https" && strings.EqualFold(given.Hostname(), home.Hostname())
	local := config.IsLoopback(home) && (config.IsLoopback(given) || given.Hostname() == "0.0.0.0") && given.Scheme == home.Scheme && port(given) == port(home)
	if !proxied && !local {
		return given
	}
	corrected := *given
	corrected.Scheme, corrected.User, corrected.Host = home.Scheme, home.User, home.Host
	return &corrected
}

// WithoutURL drops the whole URL, which may hold a key, that an HTTP client puts in its errors.
func WithoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}
