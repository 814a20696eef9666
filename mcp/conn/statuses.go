package conn

import (
	"context"
	"net/http"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
)

// statusTap lies beneath sign-in and redirects, and records the statuses that those layers consume.
type statusTap struct {
	conn    *Conn
	network http.RoundTripper
}

func consumed(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || status/100 == 3
}

func (t statusTap) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.network.RoundTrip(request)
	if err == nil && consumed(response.StatusCode) {
		t.conn.recordStatus(request.Context(), response.StatusCode, nil)
	}
	return response, err
}

// Refused implements [transport.Peer].
func (s *session) Refused(ctx context.Context, status int, body []byte) {
	if !consumed(status) {
		s.conn.recordStatus(ctx, status, body)
	}
}

func (c *Conn) recordStatus(ctx context.Context, status int, body []byte) {
	frame := model.Frame{Direction: model.Received, Kind: model.FrameHTTP, Status: status, Failed: status >= http.StatusBadRequest}
	if x := exchangeIn(ctx); x != nil {
		x.pair(&frame)
		frame.Method, frame.Latency = x.method, time.Since(x.posted)
	}
	c.tap.Record(frame, body)
}
