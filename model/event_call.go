package model

import "encoding/json"

// Call is the start of a call, before its permission is decided. A call through
// call_mcp_tool appears as the real tool.
type Call struct {
	// ID is unique in the process and in the conversation.
	ID string `json:"id"`
	// ModelID is the id that the model gave it, if the model made it.
	ModelID string `json:"modelId,omitempty"`
	Name    string `json:"name"`             // public
	Server  string `json:"server,omitempty"` // empty for a built-in tool
	Tool    string `json:"tool"`
	// Arguments are JSON. Broken ones appear as a JSON string.
	Arguments json.RawMessage `json:"arguments"`
	Hints     Hints           `json:"annotations"`
	// ByHand calls are the user's own. They stay out of the conversation and its journal.
	ByHand bool `json:"byHand,omitempty"`
}

// CallSent says that a call is allowed and about to leave.
type CallSent struct {
	ID string `json:"id"`
}

// Progress is a server's latest report on a call.
type Progress struct {
	ID       string  `json:"id"`
	Server   string  `json:"server"`
	Tool     string  `json:"tool"`
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitempty"`
	Message  string  `json:"message,omitempty"`
}

// CallStatus is where a call stands.
type CallStatus string

// The statuses. All but the first two are final.
const (
	CallPending   CallStatus = "pending"
	CallRunning   CallStatus = "running"
	CallDone      CallStatus = "done"
	CallFailed    CallStatus = "failed"
	CallDenied    CallStatus = "denied"
	CallCancelled CallStatus = "cancelled"
	CallUnknown   CallStatus = "unknown" // it was in flight when patchbay was killed
)

// CallEnded gives a call's result. Every [Call] gets exactly one.
type CallEnded struct {
	ID      string     `json:"id"`
	ModelID string     `json:"modelId,omitempty"`
	Name    string     `json:"name"`
	Status  CallStatus `json:"status"`
	Output
	Elapsed Milliseconds `json:"elapsedMs"`
	ByHand  bool         `json:"byHand,omitempty"`
}

// Granted records a "yes, for this conversation".
type Granted struct {
	Grant
}

func (Call) eventType() string      { return "tool_call" }
func (CallSent) eventType() string  { return "tool_sent" }
func (Progress) eventType() string  { return "tool_progress" }
func (CallEnded) eventType() string { return "tool_result" }
func (Granted) eventType() string   { return "granted" }
