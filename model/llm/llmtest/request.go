package llmtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/patchbay-mcp/patchbay/model"
)

// Request is a request of any API, in one form.
type Request struct {
	// Index counts the earlier requests that kept the rules.
	Index      int
	Arrived    time.Time
	RemoteAddr string
	Header     http.Header
	Body       []byte

	API       model.API
	Model     string
	MaxTokens int
	System    string
	Tools     []model.ToolSpec
	// Messages has one entry for each result, whatever the API.
	Messages []Message
}

// Message is one entry of a request's history.
type Message struct {
	Role model.Role
	Text string
	// Images holds the MIME type of each image part.
	Images []string
	// Reasoning is the text of the reasoning that came back.
	Reasoning string
	Calls     []model.ModelCall
	CallID    string
	IsError   bool // only Messages has it
}

// Last returns the latest message.
func (r Request) Last() Message { return r.Messages[len(r.Messages)-1] }

// Results returns the text of each tool result, the oldest first.
func (r Request) Results() (texts []string) {
	for _, message := range r.Messages {
		if message.Role == model.RoleTool {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

// ToolNames returns the names of the tools that are offered.
func (r Request) ToolNames() (names []string) {
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// Offers reports whether a tool is offered.
func (r Request) Offers(name string) bool { return slices.Contains(r.ToolNames(), name) }

// Parse reads a request's body. Its error is the first rule that the body breaks.
func Parse(api model.API, body []byte) (Request, error) {
	request := Request{API: api, Body: body}
	var err error
	switch {
	case !utf8.Valid(body) || !json.Valid(body):
		err = errors.New("the body is not JSON in UTF-8")
	case api == model.APIMessages:
		err = request.readMessages()
	case api == model.APIResponses:
		err = request.readResponses()
	default:
		err = request.readChat()
	}
	if err == nil {
		err = request.check()
	}
	if err != nil {
		return request, fmt.Errorf("%s: %w", api, err)
	}
	return request, nil
}

// decode refuses a member that the type does not have.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// decodeContent reads content that is a list of parts, or a string that stands for one.
func decodeContent[Part any](content json.RawMessage, fromText func(string) Part) (parts []Part, err error) {
	if len(content) == 0 {
		return nil, nil
	}
	var text string
	if content[0] == '"' && json.Unmarshal(content, &text) == nil {
		return []Part{fromText(text)}, nil
	}
	err = decode(content, &parts)
	return parts, err
}
