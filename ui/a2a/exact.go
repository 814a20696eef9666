package a2a

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

// The SDK decodes a data part into maps and floats, which sorts its members and
// rounds an id above 2⁵³. So each part's data also travels as it was written.

type writtenDataKey struct{}

type writtenMessage struct {
	Parts []struct{ Data json.RawMessage }
}

// peekBody returns a request's body, which the guard holds in memory, and leaves it to be read again.
func peekBody(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

func withWrittenData(r *http.Request) *http.Request {
	var request struct {
		Message writtenMessage                   // HTTP+JSON
		Params  struct{ Message writtenMessage } // JSON-RPC
	}
	if body := peekBody(r); !bytes.Contains(body, []byte(`"data"`)) || json.Unmarshal(body, &request) != nil {
		return r
	}
	if r.URL.Path == "/" {
		request.Message = request.Params.Message
	}
	return r.WithContext(context.WithValue(r.Context(), writtenDataKey{}, request.Message))
}

func restoreWrittenData(ctx context.Context, message *sdk.Message) {
	written, _ := ctx.Value(writtenDataKey{}).(writtenMessage)
	if len(written.Parts) != len(message.Parts) {
		return
	}
	for i, part := range message.Parts {
		if _, isData := part.Content.(sdk.Data); isData {
			part.Content = sdk.Data{Value: written.Parts[i].Data}
		}
	}
}
