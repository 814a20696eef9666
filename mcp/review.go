package mcp

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/patchbay-mcp/patchbay/mcp/transport"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/config"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

// Review implements [model.Host]. Where a project's entry that is not approved
// has the name of another server, it is that entry which is reviewed.
func (h *Host) Review(server string) (model.Review, error) {
	declared, err := h.subject(server)
	if err != nil {
		return model.Review{}, err
	}
	entry := h.redact(declared.Entry)
	review := model.Review{
		ID: declared.ID, Entry: entry, Target: entry.URL, Digest: trust.Digest(declared),
		Variables: config.Variables(declared.Entry, h.workspace().Env), Sandbox: h.sandboxFor(declared),
	}
	if entry.Command != "" {
		review.Target = safe.Command(append([]string{entry.Command}, entry.Args...)...)
	}
	if declared.ID.Scope != model.ScopeProject {
		return review, nil
	}
	// A record that cannot be read has had its warning, and holds no earlier approval.
	record, _ := h.records.Load(declared.ID)
	if decision := record.Decided(review.Digest); record.Approved != nil && (decision == nil || !decision.Approved) {
		review.Diff = udiff.Unified("approved", "now", spellEntry(*record.Approved), spellEntry(entry))
		if decision == nil && record.Decision != nil && record.Decision.Approved {
			review.Diff = cmp.Or(review.Diff, "A credential in the entry has changed; its value is not shown.\n")
		}
	}
	return review, nil
}

func (h *Host) subject(name string) (model.Declaration, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, err := h.find(name)
	if err != nil {
		return model.Declaration{}, err
	}
	return s.subject(), nil
}

// redact hides the credentials of an entry, by their place and by their value.
func (h *Host) redact(entry model.Entry) model.Entry {
	entry = config.Redact(entry)
	text, _ := json.Marshal(entry) // plain data always encodes
	if !h.config.Masker.Holds(text) {
		return entry
	}
	var masked model.Entry
	_ = json.Unmarshal(h.config.Masker.JSON(text), &masked) // masking keeps it valid
	return masked
}

func spellEntry(entry model.Entry) string {
	entry.Disabled = false
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(entry) // plain data always encodes
	return text.String()
}

// sandboxFor is what "approve, sandboxed" enforces: the workspace and no network.
// It is nil where that cannot be enforced, or might loosen the entry's own sandbox.
func (h *Host) sandboxFor(declared model.Declaration) *model.Sandbox {
	sandbox := model.Sandbox{Write: []string{h.workspace().Root}}
	if declared.ID.Scope != model.ScopeProject || declared.Entry.Command == "" || declared.Entry.Sandbox != nil || transport.SandboxAvailable(sandbox) != nil {
		return nil
	}
	return &sandbox
}
