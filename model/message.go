package model

import "encoding/json"

// Role is who speaks in a message.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one entry of a model's history. It never changes once it is in a
// history, so a provider may cache its encoding by pointer.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Images go to a model that takes them; Text already names each one.
	Images []Artifact `json:"images,omitempty"`

	// Reasoning is for display. What goes back to the provider is in Native.
	Reasoning string      `json:"reasoning,omitempty"`
	Calls     []ModelCall `json:"calls,omitempty"`
	Native    *Native     `json:"native,omitempty"`

	// CallID and IsError belong to a tool message.
	CallID  string `json:"callId,omitempty"`
	IsError bool   `json:"isError,omitempty"`
}

// ModelCall is a model's request to call a tool.
type ModelCall struct {
	// ID is not empty, and is unique within its message.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments are as the model wrote them, which may not be JSON.
	Arguments string `json:"arguments"`
}

// Native holds a provider's opaque blocks, such as signed reasoning. It goes
// back untouched to the model that made it, and to no other. A message without
// such blocks has none.
type Native struct {
	Model string          `json:"model"` // PROVIDER/NAME
	Data  json.RawMessage `json:"data"`
}

// Usage counts tokens. Input includes those read from and written to a cache.
type Usage struct {
	Input        int `json:"inputTokens"`
	Output       int `json:"outputTokens"`
	CachedInput  int `json:"cachedInputTokens"`
	CacheWritten int `json:"cacheWrittenTokens,omitempty"`
}

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.CachedInput + v.CachedInput, u.CacheWritten + v.CacheWritten}
}

// Total is input and output together.
func (u Usage) Total() int { return u.Input + u.Output }
