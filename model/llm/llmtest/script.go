package llmtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
)

// Script chooses the reply to a request. Requests may call it side by side.
type Script func(Request) Reply

// Reply is what the endpoint answers. Text and reasoning stream word by word.
type Reply struct {
	Text string
	// Reasoning is signed, and must come back as it was sent.
	Reasoning string
	// Calls get ids where they have none.
	Calls []model.ModelCall
	Stop  model.Stop // done unless set
	// Usage is estimated from the sizes unless set.
	Usage model.Usage

	// Status, if set, makes the reply an error with Text as its message.
	Status     int
	RetryAfter string
	// Raw, if set, is the whole body of the stream.
	Raw []byte
	// Hold, if set, stops the stream after the text until it is closed or the client leaves.
	Hold <-chan struct{}
	// Break drops the connection after the text.
	Break bool
}

// Call is a reply that calls one tool.
func Call(name, arguments string) Reply {
	return Reply{Calls: []model.ModelCall{{Name: name, Arguments: arguments}}}
}

// Replies gives each request the next reply, and an error after the last.
func Replies(replies ...Reply) Script {
	return func(request Request) Reply {
		if request.Index >= len(replies) {
			return Reply{Status: http.StatusBadRequest, Text: fmt.Sprintf("the script ends after %d replies", len(replies))}
		}
		return replies[request.Index]
	}
}

func (r Reply) filled(request Request) Reply {
	r.Calls = slices.Clone(r.Calls)
	for i := range r.Calls {
		r.Calls[i].ID = cmp.Or(r.Calls[i].ID, fmt.Sprintf("call_%d_%d", request.Index, i))
	}
	r.Stop = cmp.Or(r.Stop, model.StopDone)
	r.Usage = cmp.Or(r.Usage, model.Usage{Input: model.EstimateTokens(len(request.Body)), Output: 1 + model.EstimateTokens(len(r.Text))})
	return r
}
