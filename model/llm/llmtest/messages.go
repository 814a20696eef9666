package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/patchbay-mcp/patchbay/model"
)

type messagesRequest struct {
	Model        string
	Stream       bool
	MaxTokens    int             `json:"max_tokens"`
	CacheControl json.RawMessage `json:"cache_control"`
	System       json.RawMessage
	Thinking     struct{ Type, Display string }
	Messages     []struct {
		Role    model.Role
		Content json.RawMessage
	}
	Tools []struct {
		Name, Description string
		InputSchema       json.RawMessage `json:"input_schema"`
	}
}

type messagesBlock struct {
	Type, Text, ID, Name      string
	Thinking, Signature, Data string
	Input, Content            json.RawMessage
	ToolUseID                 string          `json:"tool_use_id"`
	IsError                   bool            `json:"is_error"`
	CacheControl              json.RawMessage `json:"cache_control"`
	Source                    struct {
		Type, Data string
		MediaType  string `json:"media_type"`
	}
}

func (r *Request) readMessages() error {
	var body messagesRequest
	if err := decode(r.Body, &body); err != nil {
		return err
	}
	if !body.Stream {
		return errNotStreamed
	}
	if r.Model, r.MaxTokens = body.Model, body.MaxTokens; r.MaxTokens < 1 {
		return errors.New("max_tokens is missing")
	}
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, model.ToolSpec{Name: tool.Name, Description: tool.Description, Schema: tool.InputSchema})
	}
	var system Message
	if err := r.readBlocks(&system, body.System); err != nil {
		return fmt.Errorf("system: %w", err)
	}
	r.System = system.Text
	for i, sent := range body.Messages {
		message, before := Message{Role: sent.Role}, len(r.Messages)
		if sent.Role != model.RoleUser && sent.Role != model.RoleAssistant {
			return fmt.Errorf("messages.%d has the role %q", i, sent.Role)
		}
		if err := r.readBlocks(&message, sent.Content); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
		if onlyResults := len(r.Messages) > before && message.Text == "" && message.Images == nil; !onlyResults {
			r.Messages = append(r.Messages, message)
		}
	}
	return nil
}

func (r *Request) readBlocks(into *Message, content json.RawMessage) error {
	blocks, err := decodeContent(content, func(text string) messagesBlock { return messagesBlock{Type: "text", Text: text} })
	for _, block := range blocks {
		err = cmp.Or(err, r.readBlock(into, block))
	}
	return err
}

func (r *Request) readBlock(into *Message, block messagesBlock) (err error) {
	switch replying := into.Role == model.RoleAssistant; {
	case block.Type == "text":
		return into.addText(block.Text)
	case block.Type == "image" && !replying:
		return into.addImage(block.Source.MediaType, block.Source.Data)
	case block.Type == "thinking" && replying:
		return into.addReasoning(r.Model, block.Thinking, block.Signature)
	case block.Type == "redacted_thinking" && replying:
	case block.Type == "tool_use" && replying:
		into.Calls = append(into.Calls, model.ModelCall{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
	case block.Type == "tool_result" && into.Role == model.RoleUser && into.Text == "" && into.Images == nil:
		result := Message{Role: model.RoleTool, CallID: block.ToolUseID, IsError: block.IsError}
		err = r.readBlocks(&result, block.Content)
		r.Messages = append(r.Messages, result)
	default:
		return fmt.Errorf("a block of type %q cannot stand here", block.Type)
	}
	return err
}

type messagesStream struct {
	Reply
	signature string
	index     int
}

func (s *messagesStream) start(w io.Writer, block string, args ...any) {
	event(w, "content_block_start", `,"index":%d,"content_block":{%s}`, s.index, fmt.Sprintf(block, args...))
}

func (s *messagesStream) delta(w io.Writer, kind, member, quoted string) {
	event(w, "content_block_delta", `,"index":%d,"delta":{"type":"%s_delta",%q:%s}`, s.index, kind, member, quoted)
}

func (s *messagesStream) stop(w io.Writer) {
	event(w, "content_block_stop", `,"index":%d`, s.index)
	s.index++
}

func (s *messagesStream) text(w io.Writer) {
	u := s.Usage
	event(w, "message_start", `,"message":{"type":"message","role":"assistant","content":[],`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":1}}`,
		u.Input-u.CachedInput-u.CacheWritten, u.CachedInput, u.CacheWritten)
	if s.Reasoning != "" {
		s.start(w, `"type":"thinking","thinking":"","signature":""`)
		for word := range words(s.Reasoning) {
			s.delta(w, "thinking", "thinking", word)
		}
		s.delta(w, "signature", "signature", quote(s.signature))
		s.stop(w)
	}
	if s.Text != "" {
		s.start(w, `"type":"text","text":""`)
		for word := range words(s.Text) {
			s.delta(w, "text", "text", word)
		}
		s.stop(w)
	}
}

func (s *messagesStream) rest(w io.Writer) {
	reason := "end_turn"
	for _, call := range s.Calls {
		reason = "tool_use"
		s.start(w, `"type":"tool_use","id":%s,"name":%s,"input":{}`, quote(call.ID), quote(call.Name))
		s.delta(w, "input_json", "partial_json", quote(call.Arguments))
		s.stop(w)
	}
	reason = cmp.Or(map[model.Stop]string{model.StopLength: "max_tokens", model.StopRefusal: "refusal"}[s.Stop], reason)
	event(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, reason, s.Usage.Output)
	event(w, "message_stop", "")
}
