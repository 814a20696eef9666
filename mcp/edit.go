package mcp

import (
	"context"
	"errors"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
	"github.com/patchbay-mcp/patchbay/store/config"
)

// edited applies the settings after an edit, unless that failed.
func (h *Host) edited(err error) error {
	if err != nil {
		return h.maskError(err)
	}
	return h.reload()
}

// Entry returns the declaration in force, redacted. [Host.PutServer] keeps a stored value where it gets the mask back.
func (h *Host) Entry(server string) (model.Declaration, error) {
	s, err := h.lookup(server)
	if err != nil {
		return model.Declaration{}, err
	}
	declared := s.declared
	declared.Entry = config.Redact(declared.Entry)
	return declared, nil
}

// PutServer stores an entry. One in project scope still needs approval.
func (h *Host) PutServer(scope model.Scope, name string, entry model.Entry, replace bool) error {
	return h.edited(h.config.Store.PutServer(scope, name, entry, replace))
}

// RemoveServer takes a server out of a scope, or with none out of the one in
// force. Its approval, pins, tokens and saved answers go with it, so that
// another server of that name inherits nothing.
func (h *Host) RemoveServer(name string, scope model.Scope) error {
	s, err := h.inScope(name, scope)
	if err != nil {
		return err
	}
	id := s.declared.ID
	if err := h.edited(h.config.Store.RemoveServer(id)); err != nil {
		return err
	}
	if _, err = s.forgetTokens(); model.FaultOf(err) == model.FaultUsage {
		err = nil // an invalid entry names no address that a token could belong to
	}
	for _, grant := range h.Settings().Grants {
		if grant.Server == id {
			err = errors.Join(err, h.RemoveGrant(grant))
		}
	}
	h.writer.Flush()
	return h.maskError(errors.Join(err, h.records.Forget(context.Background(), id)))
}

// inScope returns the server in force, or a stand-in for the one that it hides in another scope.
func (h *Host) inScope(name string, scope model.Scope) (*server, error) {
	s, err := h.lookup(name)
	if err != nil || scope == "" || scope == s.declared.ID.Scope {
		return s, err
	}
	for _, declared := range slices.Backward(h.Settings().Servers) {
		if declared.ID.Name == name && declared.ID.Scope == scope {
			return newServer(h, choice{declared: declared}, names.Public{}), nil
		}
	}
	return nil, model.FaultUsage.Errorf("%s scope has no server %q; the one in force is in %s scope", scope, name, s.declared.ID.Scope)
}

// AddRule stores a permission rule.
func (h *Host) AddRule(rule model.Rule) error { return h.edited(h.config.Store.AddRule(rule)) }

// RemoveRule takes a permission rule out of its scope.
func (h *Host) RemoveRule(rule model.Rule) error { return h.edited(h.config.Store.RemoveRule(rule)) }

// SaveGrant implements [model.Host].
func (h *Host) SaveGrant(grant model.Grant) error { return h.edited(h.config.Store.AddGrant(grant)) }

// RemoveGrant withdraws a saved answer.
func (h *Host) RemoveGrant(grant model.Grant) error {
	return h.edited(h.config.Store.RemoveGrant(grant))
}

// SetModel stores the model for later runs.
func (h *Host) SetModel(ref string) error { return h.edited(h.config.Store.SetModel(ref)) }

// Import adds the servers of other hosts: those of one file, or with none all that are found.
func (h *Host) Import(file string, dryRun bool) (model.ImportReport, error) {
	report, err := h.config.Store.Import(file, dryRun)
	return report, h.edited(err)
}
