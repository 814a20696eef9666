// Package headers adds an entry's static headers, and those that its
// headersHelper prints, to the requests for that entry's origin and no other.
package headers

import (
	"maps"
	"net/http"
	"net/url"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// Wrap adds the entry's headers to requests for its origin, and to no
// other. The helper runs before the first request and again
// after a 401. Its headers win over static ones; a header that the request
// already has wins over both.
func Wrap(launch model.Launch, masker *safe.Masker, base http.RoundTripper) http.RoundTripper {
	home, err := url.Parse(launch.Expanded.URL)
	if err != nil {
		home = &url.URL{} // the origin of no request
	}
	wrapped := &adder{base: base, home: home, static: http.Header{}}
	for name, value := range launch.Expanded.Headers {
		wrapped.static.Set(name, value)
	}
	if launch.Expanded.HeadersHelper != "" {
		wrapped.helper = &helper{launch: launch, masker: masker, turn: make(chan struct{}, 1)}
	}
	return wrapped
}

type adder struct {
	base   http.RoundTripper
	home   *url.URL
	static http.Header
	helper *helper // nil if the entry has none
}

func (a *adder) RoundTrip(request *http.Request) (*http.Response, error) {
	switch {
	case !SameOrigin(request.URL, a.home), a.helper == nil && len(a.static) == 0:
		return a.base.RoundTrip(request)
	case a.helper == nil:
		return a.send(request, nil)
	}
	return a.sendHelped(request)
}

func (a *adder) sendHelped(request *http.Request) (*http.Response, error) {
	used, err := a.helper.output(request.Context(), nil)
	if err != nil {
		return Refuse(request, err)
	}
	response, err := a.send(request, used.headers)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	fresh, err := a.helper.output(request.Context(), used)
	if err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	if maps.Equal(fresh.headers, used.headers) {
		return response, nil
	}
	again := Rewind(request)
	if again == nil {
		return response, nil
	}
	_ = response.Body.Close()
	return a.send(again, fresh.headers)
}

func (a *adder) send(request *http.Request, helped map[string]string) (*http.Response, error) {
	header := a.static.Clone()
	for name, value := range helped {
		header.Set(name, value)
	}
	maps.Copy(header, request.Header)
	outgoing := *request
	outgoing.Header = header
	if host := header.Get("Host"); host != "" {
		outgoing.Host = host
	}
	return a.base.RoundTrip(&outgoing)
}
