package llm

import (
	"cmp"
	"encoding/json"

	"github.com/patchbay-mcp/patchbay/model"
)

// unknownOutput limits the reply of a model whose own limit is not known.
const unknownOutput = 8_192

// messagesFormat is Anthropic Messages.
type messagesFormat struct{ target }

type messagesHead struct {
	Stream       bool            `json:"stream"`
	Model        string          `json:"model"`
	MaxTokens    int             `json:"max_tokens"`
	Thinking     json.RawMessage `json:"thinking,omitempty"`
	CacheControl *cacheControl   `json:"cache_control,omitempty"`
	Tools        []messagesTool  `json:"tools,omitempty"`
	System       []messagesBlock `json:"system,omitempty"`
}

type cacheControl struct {
	Type string `json:"type"`
}

func breakpoint(wanted bool) *cacheControl {
	if !wanted {
		return nil
	}
	return &cacheControl{"ephemeral"}
}

type messagesTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	InputSchema json.RawMessage `json:"input_schema"`
}

type messagesBlock struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	Source       *imageSource    `json:"source,omitempty"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	IsError      bool            `json:"is_error,omitempty"`
	Content      []messagesBlock `json:"content,omitempty"`
	CacheControl *cacheControl   `json:"cache_control,omitempty"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

// head sets two cache breakpoints. One follows the tools and the system prompt, and
// serves new conversations too. The request's own follows the latest message, so
// no byte of the history has to move.
func (f messagesFormat) head(prefix *model.Prefix, limit int, with extras) []byte {
	output := cmp.Or(f.output, unknownOutput)
	if f.window > 0 {
		output = max(min(output, f.window/5), 1)
	}
	head := messagesHead{Stream: true, Model: f.name, MaxTokens: min(cmp.Or(limit, output), output), CacheControl: breakpoint(with.cache)}
	if with.summary {
		head.Thinking = json.RawMessage(`{"type":"adaptive","display":"summarized"}`)
	}
	for _, spec := range prefix.Tools {
		head.Tools = append(head.Tools, messagesTool{spec.Name, spec.Description, spec.Schema})
	}
	if !isBlank(prefix.System) {
		head.System = []messagesBlock{{Type: "text", Text: prefix.System, CacheControl: breakpoint(with.cache)}}
	}
	return openList(head, "messages")
}

func (messagesFormat) appendInput(history []byte, in input) []byte {
	history = append(history, `{"role":"user","content":[`...)
	for _, r := range in.results {
		content := append([]messagesBlock{{Type: "text", Text: r.text}}, imageBlocks(r.images)...)
		history = appendEntry(history, messagesBlock{Type: "tool_result", ToolUseID: r.callID, IsError: r.isError, Content: content})
	}
	for _, image := range imageBlocks(in.images) {
		history = appendEntry(history, image)
	}
	if in.text != "" {
		history = appendEntry(history, messagesBlock{Type: "text", Text: in.text})
	}
	return closeMessage(history)
}

func (messagesFormat) appendReply(history []byte, parts []part) []byte {
	history = append(history, `{"role":"assistant","content":[`...)
	for _, p := range parts {
		switch p.Kind {
		case partText:
			history = appendEntry(history, messagesBlock{Type: "text", Text: p.text})
		case partOpaque:
			history = appendEntry(history, p.Opaque)
		case partCall:
			history = appendEntry(history, messagesBlock{Type: "tool_use", ID: p.call.ID, Name: p.call.Name, Input: json.RawMessage(p.call.Arguments)})
		}
	}
	return closeMessage(history)
}

// closeMessage replaces the comma after a message's last block.
func closeMessage(history []byte) []byte { return append(history[:len(history)-1], "]},"...) }

func imageBlocks(images []picture) (blocks []messagesBlock) {
	for _, image := range images {
		blocks = append(blocks, messagesBlock{Type: "image", Source: &imageSource{"base64", image.mimeType, image.base64}})
	}
	return blocks
}

func (messagesFormat) acceptsID(id string) bool { return isPlain(id, 64) }
