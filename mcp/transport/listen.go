package transport

import (
	"errors"
	"net/http"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
)

// listen keeps the GET stream open, on which a server speaks unasked. The SDK
// would hold up the handshake for it, and end the connection when it keeps dropping.
func (s *streamable) listen(request *http.Request) {
	var backoff Backoff
	var last *eventReader // nil until the stream has been open
	for least := time.Duration(0); ; {
		response, err := do(s.Client, request) //nolint:bodyclose // follow and declined close it
		switch {
		case errors.Is(err, ErrUnreachable):
			s.Peer.Interrupted(err)
		case model.FaultOf(err) == model.FaultNeedsUser:
			return
		case err != nil:
		case succeeded(response) && mediaType(response) == eventStream:
			if last != nil && last.lastID == "" {
				s.Peer.Interrupted(nil)
			}
			last = s.follow(response, request.Header.Get("Last-Event-Id"))
			if least = last.retry; last.lastID != "" {
				request = request.Clone(s.ctx)
				request.Header.Set("Last-Event-Id", last.lastID)
			}
		case s.declined(response, last != nil):
			return
		}
		if !backoff.Wait(s.ctx, least) {
			return
		}
	}
}

// follow reads the stream to its end, and returns its reader for how to resume.
func (s *streamable) follow(response *http.Response, lastID string) *eventReader {
	defer func() { _ = response.Body.Close() }()
	s.Tap.Record(model.Frame{Direction: model.Received, Kind: model.FrameHTTP, Method: http.MethodGet, Status: response.StatusCode}, nil)
	events := newEventReader(response.Body, model.MaxMessageBytes)
	for events.lastID = lastID; ; {
		next, err := events.next()
		if err != nil {
			return events
		}
		if next.isMessage() {
			s.Peer.Received(s.ctx, next.Packet) // responses come on the streams of their requests
		}
	}
}

// declined reports whether a response means that there is no stream to be had.
func (s *streamable) declined(response *http.Response, wasOpen bool) bool {
	status, body := response.StatusCode, readRefusal(response)
	s.Tap.Record(model.Frame{Direction: model.Received, Kind: model.FrameHTTP, Method: http.MethodGet, Status: status, Failed: wasOpen}, body)
	if wasOpen && response.Request.Header.Get(sessionHeader) != "" && lostSession(status, body) {
		s.Peer.Interrupted(ErrSessionExpired)
	}
	return status < 500 && status != http.StatusConflict && status != http.StatusTooManyRequests || status == http.StatusNotImplemented
}
