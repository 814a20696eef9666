package model

import (
	"context"
	"encoding/json"
	"errors"
)

// ErrContextFull is wrapped by a model's error when the request is too long for it.
var ErrContextFull = errors.New("the conversation no longer fits the model's context")

// Models opens language models.
type Models interface {
	// Open returns the model PROVIDER/NAME for one conversation, without using the
	// network. A missing name, provider or key is a [FaultUsage] with the next step.
	Open(ref string) (Model, error)
	// List asks each provider that is set up for its models, as PROVIDER/NAME.
	// It returns what it found together with the errors of the others.
	List(ctx context.Context) ([]string, error)
}

// Model is a language model. It is safe for concurrent use.
type Model interface {
	Info() ModelInfo
	// Stream makes one request, with bounded retries. It passes [TextDelta],
	// [ReasoningDelta] and [Retrying] to emit, from the calling goroutine.
	Stream(ctx context.Context, request ModelRequest, emit func(Event)) (ModelReply, error)
}

// ModelInfo describes a model.
type ModelInfo struct {
	Ref           string `json:"model"` // PROVIDER/NAME
	ContextWindow int    `json:"contextWindow,omitempty"`
	// BindsPrefix is true if its reasoning is void once anything before it changes.
	BindsPrefix bool `json:"-"`
	// Scripted marks a stand-in that plays fixed replies.
	Scripted bool `json:"scripted,omitempty"`
}

// ToolSpec is a tool as a model is offered it. Its schema is normalised.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"inputSchema"`
}

// Prefix is what precedes the history in a request. It never changes once it is
// made, so a provider may cache its encoding by pointer.
type Prefix struct {
	System string     `json:"system"`
	Tools  []ToolSpec `json:"tools,omitempty"`
}

// ModelRequest is one request. Each call in Messages is followed by its result.
type ModelRequest struct {
	Prefix    *Prefix
	Messages  []*Message
	MaxTokens int       // zero for the model's default
	Artifacts Artifacts // holds the images of Messages
	// Aside marks a request outside the conversation, such as sampling. It
	// leaves the cached encoding of the history alone.
	Aside bool
}

// Stop is why a model stopped.
type Stop string

// The reasons. A reply with calls has [StopDone] too.
const (
	StopDone    Stop = "done"
	StopLength  Stop = "length"
	StopRefusal Stop = "refusal"
)

// ModelReply is a whole reply.
type ModelReply struct {
	Message *Message
	Usage   Usage
	Stop    Stop
}
