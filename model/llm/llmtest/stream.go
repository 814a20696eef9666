package llmtest

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

// stream writes a reply in two halves, between which it can be held or broken.
type stream interface {
	// text writes the reasoning and the text.
	text(w io.Writer)
	rest(w io.Writer)
}

func streamOf(request Request, reply Reply) stream {
	signature := sign(request.Model, reply.Reasoning)
	switch request.API {
	case model.APIMessages:
		return &messagesStream{Reply: reply, signature: signature}
	case model.APIResponses:
		return &responsesStream{Reply: reply, signature: signature}
	}
	return chatStream{reply, signature}
}

// Stream returns the whole body that answers a request with this reply.
func (r Reply) Stream(request Request) []byte {
	var body bytes.Buffer
	halves := streamOf(request, r.filled(request))
	halves.text(&body)
	halves.rest(&body)
	return body.Bytes()
}

// event writes an event whose data has its type and then the given members.
func event(w io.Writer, kind, members string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(members, args...))
}

// words yields each word of a text, with the space after it, as a JSON string.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.SplitAfterSeq(text, " ") {
			if word != "" && !yield(quote(word)) {
				return
			}
		}
	}
}
