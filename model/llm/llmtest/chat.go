package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/patchbay-mcp/patchbay/model"
)

type chatRequest struct {
	Model               string
	Stream              bool
	StreamOptions       json.RawMessage `json:"stream_options"`
	MaxTokens           int             `json:"max_tokens"`
	MaxCompletionTokens int             `json:"max_completion_tokens"`
	CacheControl        json.RawMessage `json:"cache_control"`
	Messages            []chatMessage
	Tools               []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        json.RawMessage
		}
	}
}

type chatMessage struct {
	Role       model.Role
	Content    json.RawMessage
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID, Type     string
		Function     struct{ Name, Arguments string }
		ExtraContent json.RawMessage `json:"extra_content"`
	} `json:"tool_calls"`
	Reasoning        string
	ReasoningContent string            `json:"reasoning_content"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details"`
	ExtraContent     json.RawMessage   `json:"extra_content"`
}

type chatPart struct {
	Type, Text string
	ImageURL   struct{ URL string } `json:"image_url"`
}

func (r *Request) readChat() error {
	var body chatRequest
	if err := decode(r.Body, &body); err != nil {
		return err
	}
	if !body.Stream {
		return errNotStreamed
	}
	if isEmpty(body.Tools) {
		return errors.New("tools is an empty list")
	}
	r.Model, r.MaxTokens = body.Model, cmp.Or(body.MaxTokens, body.MaxCompletionTokens)
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, model.ToolSpec{Name: tool.Function.Name, Description: tool.Function.Description, Schema: tool.Function.Parameters})
	}
	for i, sent := range body.Messages {
		message, err := sent.read(r.Model)
		switch {
		case err != nil:
			return fmt.Errorf("messages[%d]: %w", i, err)
		case sent.Role == "system" && i == 0:
			r.System = message.Text
		case sent.Role != model.RoleUser && sent.Role != model.RoleAssistant && sent.Role != model.RoleTool:
			return fmt.Errorf("messages[%d] has the role %q", i, sent.Role)
		case sent.Role != model.RoleTool && len(r.Messages) > 0 && r.Last().Role == sent.Role:
			// The chat templates of many open models insist on this.
			return fmt.Errorf("messages[%d]: roles must alternate", i)
		default:
			r.Messages = append(r.Messages, message)
		}
	}
	return nil
}

func (sent chatMessage) read(modelName string) (Message, error) {
	message := Message{Role: sent.Role, CallID: sent.ToolCallID, Reasoning: sent.ReasoningContent + sent.Reasoning}
	for _, call := range sent.ToolCalls {
		message.Calls = append(message.Calls, model.ModelCall{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	parts, err := decodeContent(sent.Content, func(text string) chatPart { return chatPart{Type: "text", Text: text} })
	for _, part := range parts {
		switch {
		case part.Type == "text":
			err = cmp.Or(err, message.addText(part.Text))
		case part.Type == "image_url" && sent.Role == model.RoleUser:
			err = cmp.Or(err, message.addImageURL(part.ImageURL.URL))
		default:
			err = fmt.Errorf("a %s message cannot hold a part of type %q", sent.Role, part.Type)
		}
	}
	for _, raw := range sent.ReasoningDetails {
		var detail struct{ Text, Signature string }
		if json.Unmarshal(raw, &detail) == nil && detail.Signature != "" {
			err = cmp.Or(err, message.addReasoning(modelName, detail.Text, detail.Signature))
		}
	}
	return message, err
}

type chatStream struct {
	Reply
	signature string
}

func chatDelta(w io.Writer, delta string, args ...any) {
	fmt.Fprintf(w, `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{%s}}]}`+"\n\n", fmt.Sprintf(delta, args...))
}

func (s chatStream) text(w io.Writer) {
	for word := range words(s.Reasoning) {
		chatDelta(w, `"reasoning":%s,"reasoning_details":[{"type":"reasoning.text","text":%[1]s,"index":0}]`, word)
	}
	if s.Reasoning != "" {
		chatDelta(w, `"reasoning_details":[{"type":"reasoning.text","signature":%q,"index":0}]`, s.signature)
	}
	for word := range words(s.Text) {
		chatDelta(w, `"content":%s`, word)
	}
}

func (s chatStream) rest(w io.Writer) {
	finish := "stop"
	for i, call := range s.Calls {
		finish = "tool_calls"
		chatDelta(w, `"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}]`,
			i, quote(call.ID), quote(call.Name), quote(call.Arguments))
	}
	finish = cmp.Or(map[model.Stop]string{model.StopLength: "length", model.StopRefusal: "content_filter"}[s.Stop], finish)
	fmt.Fprintf(w, `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{},"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`+"\n\ndata: [DONE]\n\n",
		finish, s.Usage.Input, s.Usage.Output, s.Usage.CachedInput, s.Usage.CacheWritten)
}
