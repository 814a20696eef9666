package model

import "time"

// ServerState is where a server stands.
type ServerState string

// The states of a server.
const (
	StateConfigured      ServerState = "configured" // usable, and not started
	StatePendingApproval ServerState = "pending_approval"
	StateRejected        ServerState = "rejected"
	StateDisabled        ServerState = "disabled"
	StateInvalid         ServerState = "invalid"
	StateConnecting      ServerState = "connecting"
	StateConnected       ServerState = "connected"
	StateNeedsAuth       ServerState = "needs_auth"
	StateFailed          ServerState = "failed"
	StateRemoved         ServerState = "removed" // only in events: it has left the settings
)

// ServerStatus is what is known of a server now. It is also the event of a change.
type ServerStatus struct {
	ServerID
	Transport Transport   `json:"transport"`
	State     ServerState `json:"state"`
	// Cause explains a state that is not connected, and gives the next step.
	Cause string `json:"cause,omitempty"`
	// Prefix is mcp__<server>, as this server's public names begin.
	Prefix       string       `json:"prefix"`
	Software     string       `json:"software,omitempty"` // the name and version that it reports
	Protocol     string       `json:"protocolVersion,omitempty"`
	Capabilities []string     `json:"capabilities,omitempty"`
	ConnectTime  Milliseconds `json:"connectMs,omitempty"`
	// Changed is true while its definitions differ from the pinned ones.
	Changed bool `json:"changed,omitempty"`
}

// Review is what a person needs in order to trust a server. It holds no credential.
type Review struct {
	ID ServerID `json:"id"`
	// Entry is as written, with literal credentials masked.
	Entry Entry `json:"entry"`
	// Target is the exact command line, quoted, or the URL.
	Target    string        `json:"target"`
	Variables []VariableUse `json:"variables,omitempty"`
	// Diff is a unified diff from the entry that was approved before, if one was.
	Diff string `json:"diff,omitempty"`
	// Digest names the content under review; see [ControlServer].
	Digest string `json:"digest"`
	// Sandbox is what "approve, sandboxed" would enforce; nil where that is not on offer.
	Sandbox *Sandbox `json:"sandbox,omitempty"`
}

// VariableUse says where the value of an environment variable would go.
type VariableUse struct {
	Name  string `json:"name"`
	Where string `json:"where"` // such as "header Authorization, sent to api.example.com"
	Set   bool   `json:"set"`
}

// TrustDecision is a stored approval or rejection.
type TrustDecision struct {
	ID        ServerID  `json:"id"`
	Approved  bool      `json:"approved"`
	Sandboxed bool      `json:"sandboxed,omitempty"`
	Time      time.Time `json:"time"`
}

// Drift is how a server's definitions differ from the pinned ones.
type Drift struct {
	Added        []string `json:"added,omitempty"` // original tool names
	Changed      []string `json:"changed,omitempty"`
	Removed      []string `json:"removed,omitempty"`
	Instructions bool     `json:"instructions,omitempty"`
	// Diff is a unified diff, empty when nothing differs.
	Diff string `json:"diff,omitempty"`
	// Digest names the definitions that were compared; see [ControlServer].
	Digest string `json:"digest,omitempty"`
}

// Severity ranks a lint finding.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)

// Finding is one result of linting a server.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Security bool     `json:"security,omitempty"`
	Tool     string   `json:"tool,omitempty"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`
}

// ServerStats counts a server's calls.
type ServerStats struct {
	Calls, Errors int
	Latencies     []time.Duration // of the latest calls, oldest first
}
