package model

import "time"

// Fixed limits. Past one comes a clear message, never a silent cut.
const (
	MaxMessageBytes          = 64 << 20 // one message from a server
	MaxNesting               = 200      // levels in one message
	MaxListItems             = 20_000   // items in one list of one server
	MaxInputBytes            = 32 << 20 // stdin, or what the templates of one step produce
	MaxServers               = 5_000    // in one file
	MaxSettingsBytes         = 8 << 20
	MaxToolDescriptionChars  = 4_000
	MaxServerInstructions    = 2_000 // characters from one server
	MaxAllInstructions       = 8_000 // characters from all servers
	MaxSkillDescriptionChars = 1_024
	MaxSkillBodyChars        = 20_000
	MaxURLRetries            = 3 // repeats of a call after a URL elicitation
	MaxHelperBytes           = 64 << 10
	MaxParallelCalls         = 32 // read-only calls of one reply that run at once

	HelperTimeout        = 5 * time.Second
	ProcessConnectLimit  = 5 * time.Minute
	RemoteConnectLimit   = 20 * time.Second
	SlowServerStartGrace = 250 * time.Millisecond // for a server that last used up the start wait
)

// Milliseconds is a duration as settings and JSON output spell it.
type Milliseconds int64

// Duration converts m.
func (m Milliseconds) Duration() time.Duration { return time.Duration(m) * time.Millisecond }

// Limits are the limits that the "limits" setting can change.
type Limits struct {
	StartingServers int          `json:"startingServers"`
	StartWait       Milliseconds `json:"startWait"`
	CallSilence     Milliseconds `json:"callSilence"`
	CallTotal       Milliseconds `json:"callTotal"`
	InlineChars     int          `json:"inlineChars"`
	DirectTools     int          `json:"directTools"`
	DirectToolBytes int          `json:"directToolBytes"`
	MaxTurns        int          `json:"maxTurns"`
}

// DefaultLimits returns the limits that hold where settings name none.
func DefaultLimits() Limits {
	return Limits{
		StartingServers: 32,
		StartWait:       20_000,
		CallSilence:     120_000,
		CallTotal:       3_600_000,
		InlineChars:     50_000,
		DirectTools:     64,
		DirectToolBytes: 48 << 10,
		MaxTurns:        100,
	}
}

// EstimateTokens guesses the tokens in so many bytes of text or JSON.
func EstimateTokens(bytes int) int { return (bytes + 3) / 4 }
