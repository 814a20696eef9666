package transport

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
)

// redirector stands in for the network. It redirects the first request, and accepts the next.
type redirector struct {
	status  int
	to      string
	reached string
}

func (r *redirector) RoundTrip(request *http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: r.status, Header: http.Header{"Location": {r.to}}, Body: io.NopCloser(strings.NewReader("")), Request: request}
	if request.Response != nil {
		response.StatusCode, r.reached = http.StatusOK, request.URL.String()
	}
	return response, nil
}

func TestRedirects(t *testing.T) {
	keyed := map[string]string{"X-Key": "k"}
	for _, c := range []struct {
		entry       model.Entry
		status      int
		to, reached string
	}{
		{model.Entry{URL: "https://a.example/mcp", Headers: keyed}, 307, "/mcp/", "https://a.example/mcp/"},
		{model.Entry{URL: "https://a.example/mcp", Headers: keyed}, 307, "http://a.example/mcp/", "https://a.example/mcp/"},
		{model.Entry{URL: "https://a.example/mcp"}, 308, "https://b.example/mcp", "https://b.example/mcp"},
		{model.Entry{URL: "http://a.example/mcp"}, 308, "https://a.example/mcp", "https://a.example/mcp"},
		{model.Entry{URL: "http://localhost:1/mcp"}, 307, "http://127.0.0.1:2/mcp", "http://127.0.0.1:2/mcp"},
		{model.Entry{URL: "https://a.example/mcp"}, 301, "/mcp/", ""},
		{model.Entry{URL: "https://a.example/mcp"}, 307, "http://b.example/mcp", ""},
		{model.Entry{URL: "https://a.example/mcp"}, 307, "https://localhost/mcp", ""},
		{model.Entry{URL: "https://me:pw@a.example/mcp"}, 307, "https://b.example/mcp", ""},
		{model.Entry{URL: "https://a.example/mcp", Headers: keyed}, 307, "https://b.example/mcp", ""},
		{model.Entry{URL: "https://a.example/mcp", HeadersHelper: "h"}, 307, "https://b.example/mcp", ""},
		{model.Entry{URL: "https://a.example/mcp", OAuth: &model.OAuth{}}, 307, "https://b.example/mcp", ""},
	} {
		network := &redirector{status: c.status, to: c.to}
		response, err := NewClient(c.entry, network).Post(c.entry.URL, "application/json", strings.NewReader("{}"))
		if err != nil || response.Body.Close() != nil || network.reached != c.reached {
			t.Errorf("%+v: reached %q, %v", c, network.reached, err)
		}
	}
}
