package transport

import (
	"net/http"
	"net/url"

	"github.com/patchbay-mcp/patchbay/mcp/headers"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config"
)

const maxRedirects = 5

// NewClient returns the HTTP client for one server. Base adds the credentials, for the entry's origin alone.
//
// It follows a redirect only if the method survives. To another origin it goes
// only for an entry with nothing to send, which would else pass for a stranger there.
func NewClient(entry model.Entry, base http.RoundTripper) *http.Client {
	anonymous := len(entry.Headers) == 0 && entry.HeadersHelper == "" && entry.OAuth == nil
	return &http.Client{Transport: base, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		first, last := via[0], via[len(via)-1]
		next.URL, next.Host = headers.Rehome(next.URL, last.URL), ""
		next.Header.Del("Referer") // its query may hold a key
		allowed := headers.SameOrigin(next.URL, first.URL) || anonymous && first.URL.User == nil && mayLead(last.URL, next.URL)
		if !allowed || len(via) > maxRedirects || next.Method != first.Method {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// mayLead keeps a remote server from leading into this machine, and any server from leading onto the network in clear.
func mayLead(from, to *url.URL) bool {
	if config.IsLoopback(to) {
		return config.IsLoopback(from)
	}
	return to.Scheme == "https"
}

// isHome reports whether an address is of the entry's own origin.
func (c Config) isHome(address *url.URL) bool {
	home, err := url.Parse(c.Launch.Expanded.URL)
	return err == nil && headers.SameOrigin(address, home)
}
