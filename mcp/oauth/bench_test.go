package oauth

import (
	"net/http"
	"testing"
)

type answering struct{ response *http.Response }

func (a answering) RoundTrip(*http.Request) (*http.Response, error) { return a.response, nil }

// BenchmarkSignedInRequest is what the token adds to each request.
func BenchmarkSignedInRequest(b *testing.B) {
	client := New(configFor(b.TempDir(), "https://mcp.example/mcp"))
	client.hold(login{AccessToken: "token"})
	transport := client.Wrap(answering{&http.Response{StatusCode: http.StatusOK, Body: http.NoBody}})
	request := &http.Request{URL: client.server, Header: http.Header{"Accept": {"application/json"}}}
	for b.Loop() {
		response, err := transport.RoundTrip(request)
		if err != nil {
			b.Fatal(err)
		}
		_ = response.Body.Close()
	}
}
