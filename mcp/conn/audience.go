package conn

import (
	"context"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
)

// audience holds the calls that a server's question may belong to, the oldest first.
type audience []*call

// audience finds who a server's request is for: the call on whose response it
// came, or else every call in flight.
func (s *session) audience(carrier *exchange) (calls audience) {
	if carrier != nil && carrier.call != nil && carrier.call.origin.Caller != nil {
		return audience{carrier.call}
	}
	for _, x := range s.ledger.awaited() {
		if x.call != nil && x.call.origin.Caller != nil {
			calls = append(calls, x.call)
		}
	}
	return calls
}

// origin says whom to ask. It is empty unless all the calls are of one conversation.
func (a audience) origin() model.Origin {
	if len(a) == 0 || slices.ContainsFunc(a, func(c *call) bool { return c.origin.Conversation != a[0].origin.Conversation }) {
		return model.Origin{}
	}
	return a[len(a)-1].origin
}

// absence says why there is no origin.
func (a audience) absence() string {
	if len(a) == 0 {
		return "outside any call; use one of its tools, and it may ask again"
	}
	return "while several conversations had calls in flight, and did not say for which; make the call again"
}

// attend stops the calls' silence clocks until done is called. The context ends when all the calls have.
func (a audience) attend(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	for _, call := range a {
		call.clock.hold(1)
	}
	go func() {
		defer cancel()
		for _, call := range a {
			select {
			case <-call.ctx.Done():
			case <-ctx.Done():
			}
		}
	}()
	return ctx, func() {
		cancel()
		for _, call := range a {
			call.clock.hold(-1)
		}
	}
}
