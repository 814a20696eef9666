package theme

import "github.com/patchbay-mcp/patchbay/model"

// Mark is how a state looks. Its symbol is one cell wide and needs no special font.
type Mark struct {
	Symbol, Word string
	Style        Style
}

// Icon is the styled symbol.
func (m Mark) Icon() string { return m.Style.Render(m.Symbol) }

// String is the styled symbol and word.
func (m Mark) String() string { return m.Style.Render(m.Symbol + " " + m.Word) }

// Server marks the state of a server.
func (t *Theme) Server(state model.ServerState) Mark {
	switch state {
	case model.StateConnected:
		return Mark{"●", "connected", t.Good}
	case model.StateConnecting:
		return Mark{"◐", "starting", t.Accent}
	case model.StatePendingApproval:
		return Mark{"?", "approve", t.Warn}
	case model.StateNeedsAuth:
		return Mark{"!", "sign in", t.Warn}
	case model.StateFailed, model.StateInvalid:
		return Mark{"✗", string(state), t.Bad}
	case model.StateRejected:
		return Mark{"⊘", "rejected", t.Muted}
	case model.StateConfigured:
		return Mark{"○", "idle", t.Muted}
	}
	return Mark{"○", string(state), t.Muted}
}

// Call marks the status of a call.
func (t *Theme) Call(status model.CallStatus) Mark {
	switch status {
	case model.CallPending:
		return Mark{"○", "waiting", t.Warn}
	case model.CallRunning:
		return Mark{"◐", "running", t.Accent}
	case model.CallDone:
		return Mark{"✓", "done", t.Good}
	case model.CallFailed:
		return Mark{"✗", "failed", t.Bad}
	case model.CallUnknown:
		return Mark{"?", "outcome unknown", t.Warn}
	}
	return Mark{"⊘", string(status), t.Warn}
}

// Step marks the status of a pipeline's step.
func (t *Theme) Step(status model.StepStatus) Mark {
	switch status {
	case model.StepPending:
		return Mark{"○", "pending", t.Muted}
	case model.StepStopped:
		return Mark{"⊘", "stopped", t.Warn}
	}
	return t.Call(model.CallStatus(status))
}

// Severity marks a lint finding.
func (t *Theme) Severity(severity model.Severity) Mark {
	switch severity {
	case model.SeverityError:
		return Mark{"✗", "error", t.Bad}
	case model.SeverityWarning:
		return Mark{"!", "warning", t.Warn}
	}
	return Mark{"·", "info", t.Muted}
}

// Effect marks what happens when the model calls a tool.
func (t *Theme) Effect(effect model.Effect) Mark {
	switch effect {
	case model.EffectAllow:
		return Mark{"✓", "runs unasked", t.Good}
	case model.EffectDeny:
		return Mark{"⊘", "off", t.Bad}
	}
	return Mark{"?", "asks first", t.Warn}
}
