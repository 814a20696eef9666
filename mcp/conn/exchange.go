package conn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/patchbay-mcp/patchbay/mcp/transport"
	"github.com/patchbay-mcp/patchbay/model"
)

// cancelWait is how long a cancelled call waits for the server to be told, as the program may exit next.
const cancelWait = 100 * time.Millisecond

// Reply is a server's result.
type Reply struct {
	// Raw is the result as the server sent it, unmasked.
	Raw json.RawMessage
	// Repairs say what was wrong with the message around it.
	Repairs []string
}

// exchange is one request and its response. It travels to the transport in the request's context.
type exchange struct {
	call  *call // nil for the session's own requests
	token int64 // for progress
	abort context.CancelFunc

	// These are set when the request is posted.
	id     int64
	method string
	seq    uint64
	posted time.Time

	settled chan struct{} // reply and err are set
	reply   Reply
	err     error

	told    chan struct{} // the cancellation has been sent
	telling sync.Once
	quoted  sync.Once // an answer has been seen inside other output
}

type exchangeKey struct{}

func exchangeIn(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

func (x *exchange) callID() string {
	if x == nil || x.call == nil {
		return ""
	}
	return x.call.origin.Call
}

// pair ties a frame to the request that it belongs to, if there is one.
func (x *exchange) pair(frame *model.Frame) {
	if x != nil {
		frame.Request, frame.Call = x.seq, x.callID()
	}
}

// exchange has send make one request and wait, and returns the outcome as it
// came off the wire. What send returns matters only if there is none.
func (s *session) exchange(parent context.Context, call *call, send func(context.Context, *exchange) error) (Reply, error) {
	x := &exchange{call: call, settled: make(chan struct{}), told: make(chan struct{})}
	ctx, abort := context.WithCancel(context.WithValue(parent, exchangeKey{}, x))
	defer abort()
	x.abort = abort
	s.ledger.add(x)
	var err error
	if parent.Err() == nil && s.ctx.Err() == nil {
		err = send(ctx, x)
	}
	owed := s.ledger.remove(x)
	if !owed && !x.posted.IsZero() {
		return x.reply, x.err
	}
	err = cmp.Or(context.Cause(parent), context.Cause(s.ctx), err)
	if !owed {
		return Reply{}, unsent(err)
	}
	if parent.Err() != nil && call != nil {
		select {
		case <-x.told:
		case <-s.ctx.Done():
		case <-time.After(cancelWait):
		}
	}
	return Reply{}, err
}

// fail ends a request that will get no response.
func (s *session) fail(x *exchange, err error) {
	s.ledger.settle(x, Reply{}, err)
	x.abort()
}

// Unanswered implements [transport.Peer].
func (s *session) Unanswered(ctx context.Context) {
	if x := exchangeIn(ctx); x != nil {
		s.fail(x, errors.New("the server ended its response without an answer; look at the server's own log"))
	}
}

// Sending implements [transport.Peer].
func (s *session) Sending(ctx context.Context, message []byte) func(error) {
	envelope := transport.SplitEnvelope(message)
	frame := model.Frame{Direction: model.Sent, Kind: model.FrameNotification, Method: envelope.Method.Text()}
	x := exchangeIn(ctx)
	switch {
	case envelope.Method == nil:
		answering(ctx).pair(&frame, envelope.Error != nil)
	case envelope.ID != nil && x != nil:
		frame.Kind, frame.Call = model.FrameRequest, x.callID()
		s.ledger.post(x, envelope.ID.Int(), frame.Method, s.conn.tap.Record(frame, message))
		return func(err error) { s.posted(ctx, x, err) }
	case frame.Method == methodCancelled && x != nil:
		return s.cancelling(x, frame, message)
	}
	s.conn.tap.Record(frame, message)
	return func(err error) {
		if err != nil && s.ctx.Err() == nil {
			s.conn.tap.Note(fmt.Sprintf("sending %s failed: %v", frame.Method, err))
		}
	}
}

// posted takes the outcome of writing a request.
func (s *session) posted(ctx context.Context, x *exchange, err error) {
	switch {
	case err == nil:
	case model.FaultOf(err) == model.FaultNeedsUser:
		s.fail(x, unsent(err))
	case is[*transport.ExitError](err):
		s.ledger.settle(x, Reply{}, err)
		s.Closed(err)
	case ctx.Err() == nil || errors.Is(err, ErrNotSent):
		s.fail(x, err)
	}
}

// cancelling lets a cancellation through where the protocol wants one: not for
// the handshake, and not where closing the response has said it already.
func (s *session) cancelling(x *exchange, frame model.Frame, message []byte) func(error) {
	told := func(error) { x.telling.Do(func() { close(x.told) }) }
	ownRequest := x.call == nil && x.method != methodListen
	if ownRequest || s.ledger.byID(x.id) != x || s.ctx.Err() != nil || s.kind == model.TransportHTTP && s.facts.modern() {
		told(nil)
		return nil
	}
	x.pair(&frame)
	s.conn.tap.Record(frame, message)
	return told
}
