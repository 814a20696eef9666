package conn

import (
	"context"
	"fmt"
	"sync"

	"github.com/patchbay-mcp/patchbay/mcp/jsonview"
	"github.com/patchbay-mcp/patchbay/model"
)

// maxFlows bounds the completions that are kept for a question still to come.
const maxFlows = 256

// flows follows what the user does in the browser, by elicitation id. The
// server may report an end before anyone waits for it.
type flows struct {
	mu    sync.Mutex
	ended map[string]flow
}

type flow struct {
	ctx context.Context
	end context.CancelFunc
}

func (f *flows) get(id string) flow {
	f.mu.Lock()
	defer f.mu.Unlock()
	found, ok := f.ended[id]
	if !ok {
		if f.ended == nil || len(f.ended) >= maxFlows {
			f.ended = map[string]flow{}
		}
		found.ctx, found.end = context.WithCancel(context.Background())
		f.ended[id] = found
	}
	return found
}

func (f *flows) complete(id string) {
	if id != "" {
		f.get(id).end()
	}
}

func (f *flows) forget(id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.ended, id)
}

// visitAll takes the user through the pages that an error says must come first.
// It returns nil when the request may be repeated.
func (k *call) visitAll(required *RPCError) error {
	pages := jsonview.Of(required.Data).Get("elicitations").List()
	if len(pages) == 0 || len(pages) > MaxServerRequests {
		return required
	}
	for _, params := range pages {
		if !isURLMode(params) {
			return required
		}
		answer, err := k.conn.elicit(k.ctx, audience{k}, params)
		finished := err == nil && answer.Action == actionAccept && k.awaitFlow(params)
		if k.ctx.Err() != nil {
			return context.Cause(k.ctx)
		}
		if !finished {
			return fmt.Errorf("a step in the browser was not done; finish it at %s and call again: %w", params.Get("url").Text(), required)
		}
	}
	return nil
}

// awaitFlow reports whether the user or the server says that a page has been dealt with.
func (k *call) awaitFlow(params jsonview.Value) bool {
	ctx, done := audience{k}.attend(k.ctx)
	defer done()
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	flows, id := &k.conn.session().flows, params.Get("elicitationId").Text()
	flow := flows.get(id)
	defer flows.forget(id)
	defer context.AfterFunc(flow.ctx, withdraw)()

	question, _ := k.conn.questionOf(params) // it has been asked once
	question.Kind = model.AskURLDone
	return flow.ctx.Err() != nil || k.origin.Caller.Ask(ctx, question).Choice.Agrees() || flow.ctx.Err() != nil
}
