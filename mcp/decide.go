package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

// decide stores an approval or a rejection of the entry under review.
func (h *Host) decide(ctx context.Context, control model.ControlServer) error {
	if control.Digest != "" {
		h.reloadOrWarn()
	}
	declared, err := h.subject(control.Server)
	if err != nil {
		return err
	}
	name := declared.ID.Name
	decision := &trust.Decision{Entry: trust.Digest(declared), Approved: control.Action != model.ActReject, Workspace: h.workspace().Root, Time: time.Now()}
	if control.Action == model.ActApproveSandboxed {
		decision.Sandbox = h.sandboxFor(declared)
	}
	switch {
	case declared.ID.Scope != model.ScopeProject:
		return model.FaultUsage.Errorf("%s is in %s scope, which needs no approval; `patchbay mcp disable %[1]s` switches it off", name, declared.ID.Scope)
	case control.Digest != "" && control.Digest != decision.Entry:
		return fmt.Errorf("%s has changed since you read it; %s", name, howToApprove(name))
	case decision.Approved && declared.Problem != "":
		return model.FaultUsage.Errorf("%s is invalid: %s", name, declared.Problem)
	case control.Action == model.ActApproveSandboxed && decision.Sandbox == nil:
		return model.FaultUsage.Errorf("%s was not approved: a sandbox needs a stdio server with none of its own, on Linux with Landlock", name)
	}
	approved := h.redact(declared.Entry)
	err = h.records.Update(ctx, declared.ID, func(record *trust.Record) {
		if record.Decision = decision; decision.Approved {
			record.Approved = &approved
		}
	})
	h.reconsider()
	return err
}

// Decisions lists the stored approvals and rejections of this workspace.
func (h *Host) Decisions() ([]model.TrustDecision, error) {
	records, err := h.records.Decided()
	var decisions []model.TrustDecision
	for _, record := range records {
		declared := slices.ContainsFunc(h.Settings().Servers, func(d model.Declaration) bool { return d.ID == record.Server })
		if d := record.Decision; declared || d.Workspace == h.workspace().Root {
			decisions = append(decisions, model.TrustDecision{ID: record.Server, Approved: d.Approved, Sandboxed: d.Sandbox != nil, Time: d.Time})
		}
	}
	slices.SortFunc(decisions, func(a, b model.TrustDecision) int {
		return cmp.Or(cmp.Compare(a.ID.Name, b.ID.Name), cmp.Compare(a.ID.Source, b.ID.Source))
	})
	return decisions, err
}

// ResetProjectChoices forgets every approval and rejection of this workspace. The pins stay.
func (h *Host) ResetProjectChoices() error {
	_, err := h.forgetDecisions(context.Background(), func(model.ServerID) bool { return true })
	return err
}

func (h *Host) withdraw(ctx context.Context, name string) error {
	count, err := h.forgetDecisions(ctx, func(id model.ServerID) bool { return id.Name == name })
	if err == nil && count == 0 {
		return model.FaultUsage.Errorf("%s has been neither approved nor rejected in this project", name)
	}
	return err
}

func (h *Host) forgetDecisions(ctx context.Context, chosen func(model.ServerID) bool) (count int, err error) {
	decisions, err := h.Decisions()
	for _, decision := range decisions {
		if chosen(decision.ID) {
			count++
			err = errors.Join(err, h.records.Update(ctx, decision.ID, func(r *trust.Record) { r.Decision, r.Approved = nil, nil }))
		}
	}
	h.reconsider()
	return count, err
}
