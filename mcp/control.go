package mcp

import (
	"context"

	"github.com/patchbay-mcp/patchbay/model"
)

// Control implements [model.Host].
func (h *Host) Control(ctx context.Context, control model.ControlServer, origin model.Origin) error {
	return h.maskError(h.control(ctx, control, origin))
}

func (h *Host) control(ctx context.Context, control model.ControlServer, origin model.Origin) error {
	if control.Action == model.ActWithdraw {
		return h.withdraw(ctx, control.Server) // the server may have left the settings
	}
	s, err := h.lookup(control.Server)
	if err != nil {
		return err
	}
	switch control.Action {
	case model.ActApprove, model.ActApproveSandboxed, model.ActReject:
		return h.decide(ctx, control)
	case model.ActAccept:
		return h.accept(ctx, control.Server, control.Digest)
	case model.ActReconnect:
		return h.reconnect(ctx, s)
	case model.ActEnable, model.ActDisable:
		if s.declared.Transient {
			return model.FaultUsage.Errorf("%s is not in the settings, so it cannot be switched on or off", s.name())
		}
		return h.edited(h.config.Store.SetDisabled(s.declared.ID, control.Action == model.ActDisable))
	case model.ActSignIn:
		return h.signInAndConnect(ctx, s, origin.Caller)
	case model.ActSignOut:
		return h.signOut(s)
	}
	return model.FaultUsage.Errorf("there is no action %q", control.Action)
}

func (h *Host) reconnect(ctx context.Context, s *server) error {
	h.mu.Lock()
	if !s.retired && s.standing.usable() {
		s.restart()
	}
	h.unlock()
	return h.Ready(ctx, s.name())
}

// restart begins a new run, which raises anew the warnings that still hold.
func (s *server) restart() {
	s.stop()
	s.warnings = nil
	s.start()
}
