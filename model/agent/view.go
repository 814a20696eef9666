package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/permission"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/model/search"
)

// view is the part of a catalogue that the model may have.
type view struct {
	catalog *model.Catalog
	policy  *permission.Policy
	only    []string

	servers []*serverView
	// signIns are the servers that wait for the user to sign in.
	signIns     []model.ServerStatus
	localSkills []model.Skill
	index       func() *search.Index
}

// serverView is the part of one offer that the model may have.
type serverView struct {
	*model.Offer
	tools []*model.Tool
	// open is false where the model gets tools only, and no resources or skills.
	open   bool
	specs  func() []model.ToolSpec
	digest func() string
}

// shelf keeps the latest view, so that only a server that changed is worked out again.
type shelf struct {
	mu     sync.Mutex
	latest *view
}

func (a *Agent) view(only []string) *view {
	catalog, policy := a.Host.Catalog(), a.Stage.Policy()
	a.shelf.mu.Lock()
	defer a.shelf.mu.Unlock()
	old := a.shelf.latest
	if old == nil || old.policy != policy || !sameLimit(old.only, only) {
		old = &view{}
	}
	if old.catalog == catalog {
		return old
	}
	v := &view{catalog: catalog, policy: policy, only: only}
	for _, offer := range catalog.Offers {
		status, _ := catalog.Status(offer.Server.Name)
		if policy.Closes(status) {
			continue
		}
		if kept := old.server(status.Name); kept != nil && kept.Offer == offer {
			v.servers = append(v.servers, kept)
		} else if fresh := newServerView(offer, policy, only); fresh.open || len(fresh.tools) > 0 {
			v.servers = append(v.servers, fresh)
		}
	}
	if only == nil {
		v.localSkills = catalog.LocalSkills
		for _, status := range catalog.Servers {
			if status.State == model.StateNeedsAuth && !policy.Hides(signInTool(status)) {
				v.signIns = append(v.signIns, status)
			}
		}
	}
	if v.index = old.index; v.index == nil || !slices.Equal(v.servers, old.servers) {
		v.index = sync.OnceValue(func() *search.Index { return search.New(v.tools()) })
	}
	a.shelf.latest = v
	return v
}

// sameLimit tells no limit, which is nil, from a limit to no tools.
func sameLimit(a, b []string) bool { return (a == nil) == (b == nil) && slices.Equal(a, b) }

func newServerView(offer *model.Offer, policy *permission.Policy, only []string) *serverView {
	s := &serverView{Offer: offer, open: only == nil}
	for _, tool := range offer.Tools {
		if unavailable(tool, only) == nil && !policy.Hides(tool) {
			s.tools = append(s.tools, tool)
		}
	}
	s.specs = sync.OnceValue(func() []model.ToolSpec { return specsOf(s.tools) })
	s.digest = sync.OnceValue(func() string {
		hash := sha256.New()
		_, _ = fmt.Fprint(hash, offer.Instructions, offer.HasResources)
		for _, skill := range s.skills() {
			_, _ = fmt.Fprint(hash, skill.Name, skill.Description)
		}
		for _, tool := range s.tools {
			_, _ = hash.Write([]byte(tool.Name + "\x00" + tool.Description))
			_, _ = hash.Write(tool.InputSchema)
		}
		return hex.EncodeToString(hash.Sum(nil)[:8])
	})
	return s
}

func specsOf(tools []*model.Tool) []model.ToolSpec {
	specs := make([]model.ToolSpec, len(tools))
	for i, tool := range tools {
		description := safe.Clip(cmp.Or(tool.Description, tool.Title), model.MaxToolDescriptionChars)
		specs[i] = model.ToolSpec{Name: tool.Name, Description: description, Schema: schema.Normalize(tool.InputSchema)}
	}
	return specs
}

func (s *serverView) skills() []model.Skill {
	if !s.open {
		return nil
	}
	return s.Skills
}

func (v *view) server(name string) *serverView {
	if i := slices.IndexFunc(v.servers, func(s *serverView) bool { return s.Server.Name == name }); i >= 0 {
		return v.servers[i]
	}
	return nil
}

// closes reports whether a deny rule keeps all of a server from the model.
func (v *view) closes(name string) bool {
	status, _ := v.catalog.Status(name)
	return v.policy.Closes(status)
}

func (v *view) tools() (tools []*model.Tool) {
	for _, server := range v.servers {
		tools = append(tools, server.tools...)
	}
	return tools
}

func (v *view) skills() []model.Skill {
	skills := slices.Clone(v.localSkills)
	for _, server := range v.servers {
		skills = append(skills, server.skills()...)
	}
	return skills
}

// needsSearch reports whether the tools are too many or too large to offer directly,
// by the limits or because they would fill half of the model's window.
func (v *view) needsSearch(limits model.Limits, info model.ModelInfo) bool {
	if len(v.tools()) > min(limits.DirectTools, maxOffered) {
		return true
	}
	size := 0
	for _, server := range v.servers {
		for _, spec := range server.specs() {
			size += len(spec.Name) + len(spec.Description) + len(spec.Schema)
		}
	}
	return size > limits.DirectToolBytes || info.ContextWindow > 0 && model.EstimateTokens(size) > info.ContextWindow/2
}
