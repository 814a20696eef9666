package transport

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// drainGrace is how long a response may stay open after its answer. One that
// is read to its end leaves a TCP connection for the next request.
const drainGrace = time.Second

// filteredBody is the response to one request as the SDK reads it: an event
// stream of what the peer hands on. It reads the real one on demand.
type filteredBody struct {
	peer    Peer
	request context.Context
	// wire is the context of the real request. It ends with request until the answer has come.
	wire   context.Context
	cancel context.CancelFunc
	detach func() bool

	response *http.Response
	events   *eventReader // nil if the response was read whole
	out      bytes.Buffer
	answered bool
	ended    bool
}

func newFilteredBody(request context.Context, peer Peer) *filteredBody {
	b := &filteredBody{peer: peer, request: request}
	b.wire, b.cancel = context.WithCancel(context.WithoutCancel(request))
	b.detach = context.AfterFunc(request, b.cancel)
	return b
}

// pass shows a packet to the peer, and queues what it hands on.
func (b *filteredBody) pass(packet Packet) {
	for _, response := range b.peer.Received(b.request, packet) {
		data, _ := jsonrpc.EncodeMessage(response) // the peer made it
		fmt.Fprintf(&b.out, "data: %s\n\n", data)
		b.answered = true
	}
	if b.answered && b.detach() && b.events != nil {
		time.AfterFunc(drainGrace, b.cancel)
	}
}

func (b *filteredBody) Read(p []byte) (int, error) {
	for b.out.Len() == 0 {
		if b.ended {
			return 0, io.EOF
		}
		b.advance()
	}
	return b.out.Read(p)
}

func (b *filteredBody) advance() {
	if b.events != nil {
		if next, err := b.events.next(); err == nil {
			if next.Status = b.response.StatusCode; next.isMessage() {
				b.pass(next.Packet)
			}
			return
		}
	}
	b.ended = true
	switch {
	case b.answered || b.request.Err() != nil:
	case b.events != nil && b.events.lastID != "":
		fmt.Fprintf(&b.out, "id: %s\nretry: %d\n\n", b.events.lastID, b.events.retry.Milliseconds())
	default:
		b.peer.Unanswered(b.request)
	}
}

func (b *filteredBody) Close() error {
	defer b.cancel()
	if b.detach(); b.response == nil {
		return nil
	}
	return b.response.Body.Close()
}
