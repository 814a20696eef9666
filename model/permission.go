package model

import (
	"slices"
	"time"
)

// Mode decides the calls that no rule matches.
type Mode string

// The permission modes.
const (
	ModeDefault     Mode = "default"
	ModeAcceptEdits Mode = "accept_edits"
	ModeDontAsk     Mode = "dont_ask"
	ModeBypass      Mode = "bypass_permissions"
)

// Modes lists the permission modes.
func Modes() []Mode { return []Mode{ModeDefault, ModeAcceptEdits, ModeDontAsk, ModeBypass} }

// ParseMode reads the name of a mode.
func ParseMode(name string) (Mode, error) {
	if !slices.Contains(Modes(), Mode(name)) {
		return "", FaultUsage.Errorf("unknown permission mode %q; use one of %v", name, Modes())
	}
	return Mode(name), nil
}

// Summary says what runs without asking in this mode.
func (m Mode) Summary() string {
	switch m {
	case ModeAcceptEdits:
		return "Run tools that are not destructive; ask about the rest"
	case ModeDontAsk:
		return "Run read-only tools; deny the rest"
	case ModeBypass:
		return "Run all that no deny or ask rule matches"
	default:
		return "Run read-only tools; ask about the rest"
	}
}

// Effect is what a rule or a decision does with a call.
type Effect string

// The effects, strongest first.
const (
	EffectDeny  Effect = "deny"
	EffectAsk   Effect = "ask"
	EffectAllow Effect = "allow"
)

// Rule is a permission rule that the user wrote: a public name, a glob, or
// mcp__server for a whole server.
type Rule struct {
	Effect  Effect `json:"effect"`
	Pattern string `json:"pattern"`
	Scope   Scope  `json:"scope"` // [ScopeSession] for a flag
}

// Grant is a saved "yes" to one tool. It binds to original names, so no
// collision of public names can move it to another tool.
type Grant struct {
	Server ServerID `json:"server"`
	Tool   string   `json:"tool"`
}

// AuditEntry is one permission decision.
type AuditEntry struct {
	Time        time.Time `json:"time"`
	Call        string    `json:"call"`
	Server      string    `json:"server"`
	Tool        string    `json:"tool"`
	Name        string    `json:"name"`
	ReadOnly    *bool     `json:"readOnlyHint"`
	Destructive *bool     `json:"destructiveHint"`
	Outcome     Effect    `json:"outcome"` // allow or deny
	Basis       string    `json:"basis"`   // the rule, mode or answer behind it
	Arguments   string    `json:"argumentsSha256"`
}
