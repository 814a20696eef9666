package llm

import (
	"encoding/json"

	"github.com/patchbay-mcp/patchbay/model"
)

// leastOutput is the lowest limit that the API takes.
const leastOutput = 16

// responsesFormat is OpenAI Responses. Nothing is stored with the provider, so
// reasoning travels with the history, encrypted.
type responsesFormat struct{ target }

type responsesHead struct {
	Stream          bool            `json:"stream"`
	Model           string          `json:"model"`
	Store           bool            `json:"store"`
	Include         []string        `json:"include,omitempty"`
	Reasoning       json.RawMessage `json:"reasoning,omitempty"`
	MaxOutputTokens int             `json:"max_output_tokens,omitempty"`
	Tools           []responsesTool `json:"tools,omitempty"`
	Instructions    string          `json:"instructions,omitempty"`
}

type responsesTool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is sent as false, or the API would make every optional argument required.
	Strict bool `json:"strict"`
}

type responsesItem[Content string | []responsesContent] struct {
	Type string `json:"type"`
	itemMarks
	Role      string  `json:"role,omitempty"`
	Status    string  `json:"status,omitempty"`
	Content   Content `json:"content,omitempty"`
	CallID    string  `json:"call_id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	Output    Content `json:"output,omitempty"`
}

// itemMarks tie a message or a call to the reasoning before it.
type itemMarks struct {
	ID    string `json:"id,omitempty"`
	Phase string `json:"phase,omitempty"`
}

type responsesContent struct {
	Type        string     `json:"type"`
	Text        string     `json:"text,omitempty"`
	Annotations []struct{} `json:"annotations,omitzero"`
	ImageURL    string     `json:"image_url,omitempty"`
	Detail      string     `json:"detail,omitempty"`
}

func (f responsesFormat) head(prefix *model.Prefix, limit int, with extras) []byte {
	head := responsesHead{Stream: true, Model: f.name, Instructions: prefix.System}
	if limit > 0 {
		head.MaxOutputTokens = max(limit, leastOutput)
	}
	if f.openAIReasoning {
		head.Include = []string{"reasoning.encrypted_content"}
	}
	if with.summary {
		head.Reasoning = json.RawMessage(`{"summary":"auto"}`)
	}
	for _, spec := range prefix.Tools {
		head.Tools = append(head.Tools, responsesTool{Type: "function", Name: spec.Name, Description: spec.Description, Parameters: spec.Schema})
	}
	return openList(head, "input")
}

func (responsesFormat) appendInput(history []byte, in input) []byte {
	for _, r := range in.results {
		if r.images == nil {
			history = appendEntry(history, responsesItem[string]{Type: "function_call_output", CallID: r.callID, Output: r.text})
		} else {
			history = appendEntry(history, responsesItem[[]responsesContent]{Type: "function_call_output", CallID: r.callID, Output: inputContent(r.text, r.images)})
		}
	}
	if content := inputContent(in.text, in.images); content != nil {
		history = appendEntry(history, responsesItem[[]responsesContent]{Type: "message", Role: "user", Content: content})
	}
	return history
}

func inputContent(text string, images []picture) (content []responsesContent) {
	if text != "" {
		content = append(content, responsesContent{Type: "input_text", Text: text})
	}
	for _, image := range images {
		content = append(content, responsesContent{Type: "input_image", ImageURL: image.dataURL(), Detail: "auto"})
	}
	return content
}

func (responsesFormat) appendReply(history []byte, parts []part) []byte {
	for _, p := range parts {
		var marks itemMarks
		if p.Kind != partOpaque && p.Opaque != nil {
			_ = json.Unmarshal(p.Opaque, &marks) // what cannot be read is left out
		}
		switch {
		case p.Kind == partOpaque:
			history = appendEntry(history, p.Opaque)
		case p.Kind == partCall:
			history = appendEntry(history, responsesItem[string]{
				Type: "function_call", itemMarks: marks, CallID: p.call.ID, Name: p.call.Name, Arguments: p.call.Arguments,
			})
		case marks.ID == "":
			history = appendEntry(history, responsesItem[string]{Type: "message", itemMarks: marks, Role: "assistant", Content: p.text})
		default:
			history = appendEntry(history, responsesItem[[]responsesContent]{
				Type: "message", itemMarks: marks, Role: "assistant", Status: "completed",
				Content: []responsesContent{{Type: "output_text", Text: p.text, Annotations: []struct{}{}}},
			})
		}
	}
	return history
}

func (responsesFormat) acceptsID(id string) bool { return isPlain(id, 64) }
