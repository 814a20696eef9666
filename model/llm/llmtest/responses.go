package llmtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/patchbay-mcp/patchbay/model"
)

type responsesRequest struct {
	Model, Instructions string
	Stream, Store       bool
	Include             []string
	Reasoning           struct{ Summary string }
	MaxOutputTokens     int `json:"max_output_tokens"`
	Input               []responsesItem
	Tools               []struct {
		Type, Name, Description string
		Parameters              json.RawMessage
		Strict                  *bool
	}
}

type responsesItem struct {
	Type, ID, Status, Phase string
	Role                    model.Role
	Name, Arguments         string
	Content, Output         json.RawMessage
	Summary                 []responsesPart
	CallID                  string `json:"call_id"`
	Encrypted               string `json:"encrypted_content"`
}

type responsesPart struct {
	Type, Text, Detail string
	Annotations        json.RawMessage
	ImageURL           string `json:"image_url"`
}

func (r *Request) readResponses() error {
	var body responsesRequest
	if err := decode(r.Body, &body); err != nil {
		return err
	}
	if !body.Stream {
		return errNotStreamed
	}
	if r.Model, r.System, r.MaxTokens = body.Model, body.Instructions, body.MaxOutputTokens; r.MaxTokens != 0 && r.MaxTokens < 16 {
		return errors.New("max_output_tokens is below 16")
	}
	for i, tool := range body.Tools {
		if tool.Strict == nil {
			return fmt.Errorf("tools[%d].strict is missing", i)
		}
		r.Tools = append(r.Tools, model.ToolSpec{Name: tool.Name, Description: tool.Description, Schema: tool.Parameters})
	}
	for i, item := range body.Input {
		if err := r.readItem(item); err != nil {
			return fmt.Errorf("input[%d]: %w", i, err)
		}
	}
	return nil
}

// readItem joins the items of one reply into one message.
func (r *Request) readItem(item responsesItem) error {
	role := model.RoleAssistant
	if item.Type == "function_call_output" {
		role = model.RoleTool
	} else if item.Role == model.RoleUser {
		role = model.RoleUser
	}
	if role != model.RoleAssistant || len(r.Messages) == 0 || r.Last().Role != role {
		r.Messages = append(r.Messages, Message{Role: role})
	}
	message := &r.Messages[len(r.Messages)-1]
	switch {
	case item.Type == "message" && item.Role == role:
		return message.addParts(item.Content)
	case item.Type == "function_call_output":
		message.CallID = item.CallID
		return message.addParts(item.Output)
	case item.Type == "function_call":
		message.Calls = append(message.Calls, model.ModelCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
		return nil
	case item.Type == "reasoning" && item.Summary != nil:
		var summary string
		for _, part := range item.Summary {
			summary += part.Text
		}
		return message.addReasoning(r.Model, summary, item.Encrypted)
	}
	return fmt.Errorf("an item of type %q and role %q cannot stand here", item.Type, item.Role)
}

func (m *Message) addParts(content json.RawMessage) error {
	textType := "input_text"
	if m.Role == model.RoleAssistant {
		textType = "output_text"
	}
	parts, err := decodeContent(content, func(text string) responsesPart { return responsesPart{Type: textType, Text: text} })
	for _, part := range parts {
		switch {
		case part.Type == textType:
			err = cmp.Or(err, m.addText(part.Text))
		case part.Type == "input_image" && m.Role != model.RoleAssistant:
			err = cmp.Or(err, m.addImageURL(part.ImageURL))
		default:
			err = fmt.Errorf("a %s item cannot hold a part of type %q", m.Role, part.Type)
		}
	}
	return err
}

type responsesStream struct {
	Reply
	signature string
	index     int
}

func (s *responsesStream) done(w io.Writer, item string, args ...any) {
	event(w, "response.output_item.done", `,"output_index":%d,"item":{"id":"item_%[1]d",%s}`, s.index, fmt.Sprintf(item, args...))
	s.index++
}

func (s *responsesStream) text(w io.Writer) {
	event(w, "response.created", `,"response":{"status":"in_progress"}`)
	if s.Reasoning != "" {
		for word := range words(s.Reasoning) {
			event(w, "response.reasoning_summary_text.delta", `,"output_index":%d,"delta":%s`, s.index, word)
		}
		s.done(w, `"type":"reasoning","summary":[{"type":"summary_text","text":%s}],"encrypted_content":%q`, quote(s.Reasoning), s.signature)
	}
	for word := range words(s.Text) {
		event(w, "response.output_text.delta", `,"output_index":%d,"delta":%s`, s.index, word)
	}
}

func (s *responsesStream) rest(w io.Writer) {
	if s.Text != "" {
		s.done(w, `"type":"message","role":"assistant","content":[{"type":"output_text","text":%s}]`, quote(s.Text))
	}
	for _, call := range s.Calls {
		s.done(w, `"type":"function_call","call_id":%s,"name":%s,"arguments":%s`, quote(call.ID), quote(call.Name), quote(call.Arguments))
	}
	status, details := "completed", "null"
	if reason := map[model.Stop]string{model.StopLength: "max_output_tokens", model.StopRefusal: "content_filter"}[s.Stop]; reason != "" {
		status, details = "incomplete", `{"reason":`+quote(reason)+"}"
	}
	event(w, "response."+status, `,"response":{"status":%q,"incomplete_details":%s,`+
		`"usage":{"input_tokens":%d,"output_tokens":%d,"input_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`,
		status, details, s.Usage.Input, s.Usage.Output, s.Usage.CachedInput, s.Usage.CacheWritten)
}
