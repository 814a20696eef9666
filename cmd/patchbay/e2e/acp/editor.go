package acp

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
)

// editor takes the agent's requests.
type editor struct {
	sdk.Client // nil: it advertises no files and no terminals
	options    Options

	mu       sync.Mutex
	output   bytes.Buffer
	requests map[string][]string // the methods of the client's requests, by id
	updates  map[sdk.SessionId][]sdk.SessionUpdate
	changed  chan struct{} // closed and replaced when output grows
}

func (e *editor) Write(data []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	close(e.changed)
	e.changed = make(chan struct{})
	return e.output.Write(data)
}

// requestLog notes the client's own requests, each of which is one write.
type requestLog struct{ *editor }

func (l requestLog) Write(line []byte) (int, error) {
	var m message
	if json.Unmarshal(line, &m) == nil && m.Method != "" {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.requests[string(m.ID)] = []string{m.Method}
	}
	return len(line), nil
}

func (e *editor) SessionUpdate(_ context.Context, notification sdk.SessionNotification) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.updates[notification.SessionId] = append(e.updates[notification.SessionId], notification.Update)
	return nil
}

func (e *editor) RequestPermission(ctx context.Context, request sdk.RequestPermissionRequest) (sdk.RequestPermissionResponse, error) {
	choice := request.Options[len(request.Options)-1].OptionId
	if e.options.Choose != nil {
		choice = e.options.Choose(ctx, request)
	}
	if choice == "" {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(choice)}, nil
}

func (e *editor) CreateElicitation(ctx context.Context, request sdk.CreateElicitationRequest) (sdk.CreateElicitationResponse, error) {
	if e.options.Elicit == nil {
		return sdk.CreateElicitationResponse{}, sdk.NewInvalidParams(nil)
	}
	return e.options.Elicit(ctx, request), nil
}

func (*editor) CompleteElicitation(context.Context, sdk.CompleteElicitationNotification) error {
	return nil
}

// Always returns an [Options.Choose] that gives one answer.
func Always(choice sdk.PermissionOptionId) func(context.Context, sdk.RequestPermissionRequest) sdk.PermissionOptionId {
	return func(context.Context, sdk.RequestPermissionRequest) sdk.PermissionOptionId { return choice }
}

// Accept is the answer to a form whose fields are all text.
func Accept(values map[string]string) sdk.CreateElicitationResponse {
	accept := &sdk.CreateElicitationAccept{Action: "accept", Content: map[string]sdk.ElicitationContentValue{}}
	for name, value := range values {
		accept.Content[name] = sdk.NewElicitationContentValueString(value)
	}
	return sdk.CreateElicitationResponse{Accept: accept}
}

// Updates are those of one session, in order.
type Updates []sdk.SessionUpdate

// Text joins the agent's messages.
func (all Updates) Text() string {
	var text strings.Builder
	for _, update := range all {
		if chunk := update.AgentMessageChunk; chunk != nil && chunk.Content.Text != nil {
			text.WriteString(chunk.Content.Text.Text)
		}
	}
	return text.String()
}
