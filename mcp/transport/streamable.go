package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay-mcp/patchbay/mcp/headers"
	"github.com/patchbay-mcp/patchbay/model"
)

// streamable stands between the SDK's Streamable HTTP client and the network.
// The SDK sets the headers, keeps the session and resumes streams. It is shown
// only event streams that the peer has filtered, and every refusal as a failed
// round trip, because it ends the whole connection over anything else.
type streamable struct {
	Config
	ctx context.Context
	url *url.URL
}

func openStreamable(ctx context.Context, config Config, target *url.URL) (mcp.Connection, error) {
	// The SDK quotes its endpoint in errors, so it is not told the parts that may hold a key.
	client := &http.Client{Transport: &streamable{config, ctx, target}}
	return (&mcp.StreamableClientTransport{Endpoint: headers.Public(target), HTTPClient: client}).Connect(ctx)
}

func (s *streamable) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.WithContext(request.Context())
	request.URL = s.url
	var body io.ReadCloser
	var err error
	switch {
	case request.Method == http.MethodDelete:
		return s.Client.Do(request)
	case request.Method == http.MethodPost:
		return s.post(request)
	case request.Header.Get("Last-Event-Id") != "":
		body, err = s.resume(request)
	default:
		go s.listen(request.Clone(s.ctx))
		return answer(http.StatusMethodNotAllowed, "", http.NoBody), nil
	}
	if err != nil {
		return nil, err
	}
	return answer(http.StatusOK, "", body), nil
}

// answer makes the response that the SDK sees.
func answer(status int, session string, body io.ReadCloser) *http.Response {
	return &http.Response{StatusCode: status, Body: body, Header: http.Header{"Content-Type": {eventStream}, sessionHeader: {session}}}
}

func (s *streamable) post(request *http.Request) (*http.Response, error) {
	message, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	sent := s.Peer.Sending(request.Context(), message)
	if sent == nil {
		return answer(http.StatusAccepted, "", http.NoBody), nil
	}
	body := newFilteredBody(request.Context(), s.Peer)
	session := request.Header.Get(sessionHeader)
	response, err := s.deliver(request.WithContext(body.wire), message)
	if err == nil {
		body.response = response
		err = s.admit(body, session != "")
	}
	if sent(err); err != nil {
		_ = body.Close()
		return nil, err
	}
	if session == "" {
		session = response.Header.Get(sessionHeader)
	}
	return answer(http.StatusAccepted, session, body), nil
}

// admit prepares the body of a response for reading, or says why it holds no message.
func (s *streamable) admit(body *filteredBody, inSession bool) error {
	response, limit := body.response, model.MaxMessageBytes
	if !succeeded(response) {
		limit = maxErrorBody
	} else if mediaType(response) == eventStream {
		body.events = newEventReader(response.Body, limit)
		return nil
	}
	packet, err := readWhole(response.Body, limit)
	if err != nil {
		return explainFailure(body.wire, response.Request.URL, err)
	}
	packet.Status = response.StatusCode
	switch data := bytes.TrimSpace(packet.Data); {
	case inSession && lostSession(response.StatusCode, data):
		return Mark(s.refusal(response, data), ErrSessionExpired, ErrNotSent)
	case succeeded(response) && (mediaType(response) != "text/html" || bytes.HasPrefix(data, []byte("{"))):
		// A word such as "Accepted" is no message, and nothing to report.
		if bytes.ContainsAny(data[:min(len(data), 8)], "{[") {
			body.pass(packet)
		}
		return nil
	case !succeeded(response) && isRPCError(response.StatusCode, data):
		body.pass(packet)
		return nil
	default:
		return s.refusal(response, data)
	}
}

// lostSession knows the specification's 404, and the 400 that many servers give
// instead. A request refused so is repeated, so a server's answer to it must not pass for one.
func lostSession(status int, body []byte) bool {
	if status != http.StatusNotFound && status != http.StatusBadRequest {
		return false
	}
	envelope, words := SplitEnvelope(body), bytes.ToLower(body)
	code := envelope.Error.Get("code").Int()
	if bytes.Contains(words, []byte("session")) || bytes.Contains(words, []byte("server not initialized")) {
		return status == http.StatusNotFound || code != jsonrpc.CodeInvalidParams
	}
	answered := envelope.Error != nil && envelope.ID.Int() != 0
	return status == http.StatusNotFound && !answered && code != jsonrpc.CodeMethodNotFound
}

// isRPCError tells a server's answer to the message from a refusal of the HTTP request.
func isRPCError(status int, body []byte) bool {
	envelope, err := ParseEnvelope(body)
	return err == nil && envelope.Version != nil && envelope.Error != nil &&
		status != http.StatusUnauthorized && status != http.StatusForbidden && status != http.StatusMethodNotAllowed
}

// resume goes on with the response to a request, after its stream broke.
func (s *streamable) resume(request *http.Request) (io.ReadCloser, error) {
	body := newFilteredBody(request.Context(), s.Peer)
	response, err := do(s.Client, request.WithContext(body.wire)) //nolint:bodyclose // body closes it
	if err == nil && succeeded(response) && mediaType(response) == eventStream {
		body.response, body.events = response, newEventReader(response.Body, model.MaxMessageBytes)
		body.events.lastID = request.Header.Get("Last-Event-Id")
		return body, nil
	}
	_ = body.Close() // it has no response
	if err == nil {
		err = s.refused(response)
	} else if !errors.Is(err, ErrUnreachable) {
		return nil, err // the SDK tries again
	}
	s.Peer.Unanswered(request.Context())
	return nil, err
}
