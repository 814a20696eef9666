package mcp

import (
	"cmp"
	"fmt"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

// standing is the gate's word on a declaration.
type standing struct {
	// state is [model.StateConfigured] for one that may start.
	state model.ServerState
	cause string
	// unapproved is true for a project's entry that the user has not approved as it now is.
	unapproved bool
	sandboxed  bool
	// unreadable says why its record could not be read.
	unreadable string
}

func (s standing) usable() bool { return s.state == model.StateConfigured }

// refusal is the error for using a server that may not start.
func (s standing) refusal(name string) error {
	switch s.state {
	case model.StateConfigured:
		return nil
	case model.StatePendingApproval, model.StateRejected:
		return model.FaultNeedsUser.Errorf("%s is %s", name, s.cause)
	case model.StateInvalid:
		return model.FaultUsage.Errorf("%s is invalid: %s", name, s.cause)
	}
	return model.FaultUsage.Errorf("%s is %s", name, s.cause)
}

// gate is the only source of a launch that reaches a process, a helper or the
// network, and gives one only with a usable standing. It reads the approval from
// the disk each time, so one that was withdrawn in another process holds here too.
func (h *Host) gate(declared model.Declaration) (model.Launch, standing) {
	name := declared.ID.Name
	var verdict standing
	var decision *trust.Decision
	if declared.ID.Scope == model.ScopeProject {
		record, err := h.records.Load(declared.ID)
		if err != nil {
			verdict.unreadable = err.Error()
		}
		decision = record.Decided(trust.Digest(declared))
		verdict.unapproved = decision == nil || !decision.Approved
	}
	launch, err := config.Expand(declared, h.workspace())
	if !verdict.unapproved {
		// Not sooner: a checkout could choose words to vanish from its own trust prompt.
		h.config.Masker.Add(launch.Secrets...)
	}
	switch {
	case declared.Entry.Disabled:
		verdict.state, verdict.cause = model.StateDisabled, fmt.Sprintf("switched off; run `patchbay mcp enable %s`", name)
	case declared.Problem != "" || err != nil:
		verdict.state, verdict.cause = model.StateInvalid, h.mask(cmp.Or(declared.Problem, fmt.Sprint(err)))
	case verdict.unapproved && decision == nil:
		verdict.state, verdict.cause = model.StatePendingApproval, "not approved; "+howToApprove(name)
	case verdict.unapproved:
		verdict.state, verdict.cause = model.StateRejected, "rejected; to use it, "+howToApprove(name)
	default:
		if decision != nil && decision.Sandbox != nil {
			launch.Expanded.Sandbox, verdict.sandboxed = decision.Sandbox, true
		}
		verdict.state = model.StateConfigured
		return launch, verdict
	}
	return model.Launch{}, verdict
}

func howToApprove(name string) string {
	return fmt.Sprintf("read it with `patchbay mcp get %s`, then run `patchbay mcp approve %[1]s`", name)
}

// admit takes a server through the gate, just before it is started or reached.
func (s *server) admit() (model.Launch, error) {
	launch, verdict := s.host.gate(s.declared)
	if verdict != s.standing {
		s.host.reconsider()
	}
	return launch, verdict.refusal(s.name())
}

// choice is what holds under one server name.
type choice struct {
	declared model.Declaration
	standing standing
	// contender is a project's entry that would take its place if it were approved.
	contender *model.Declaration
}

// choose settles the precedence of declarations, given the weakest first. One
// that is not approved hides only others that are not.
func (h *Host) choose(declarations []model.Declaration) (choices map[string]choice, warnings []model.Warning) {
	choices = map[string]choice{}
	pending := map[model.ServerID]bool{}
	for _, declared := range declarations {
		_, verdict := h.gate(declared)
		pending[declared.ID] = verdict.state == model.StatePendingApproval
		if verdict.unreadable != "" {
			warnings = append(warnings, model.Warning{Code: "record_unreadable", Server: declared.ID.Name, Message: verdict.unreadable})
		}
		weaker, taken := choices[declared.ID.Name]
		if taken && verdict.unapproved && !weaker.standing.unapproved {
			weaker.contender = &declared
			choices[declared.ID.Name] = weaker
		} else {
			choices[declared.ID.Name] = choice{declared: declared, standing: verdict}
		}
	}
	for _, declared := range declarations {
		name := declared.ID.Name
		if c := choices[name]; c.contender != nil && c.contender.ID == declared.ID && pending[declared.ID] {
			warnings = append(warnings, model.Warning{Code: "approval_needed", Server: name, Message: fmt.Sprintf(
				"%s in %s is not approved, so the one in %s is used; to switch, %s", name, declared.ID.Source, c.declared.ID.Source, howToApprove(name))})
		}
	}
	return choices, warnings
}
