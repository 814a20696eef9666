// Package modeltest has stand-ins for the engine's collaborators, for tests.
package modeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// Host is an in-memory [model.Host]. Set its On fields before it is used.
type Host struct {
	// OnInvoke answers every request but the calls of tools that have a Run.
	OnInvoke   func(ctx context.Context, request model.Request, origin model.Origin) (model.Reply, error)
	OnControl  func(ctx context.Context, control model.ControlServer, origin model.Origin) error
	OnComplete func(request model.Request, argument, prefix string) []string
	Reviews    map[string]model.Review
	Drifts     map[string]model.Drift

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced on each event
	catalog   *model.Catalog
	settings  *model.Settings
	warnings  []model.Event
	observers map[*func(model.Event)]bool
	runs      map[[2]string]Run
	requests  []model.Request
}

// Run is the body of a tool. Its text is the result.
type Run func(ctx context.Context, arguments json.RawMessage, origin model.Origin) (string, error)

// Tool declares a tool. Without a Run or an OnInvoke, it answers with its name and arguments.
type Tool struct {
	Name, Description, Schema string
	ReadOnly, Destructive     bool
	Run                       Run
}

// NewHost returns a host with no servers and default settings.
func NewHost() *Host {
	return &Host{
		changed: make(chan struct{}), catalog: &model.Catalog{}, settings: &model.Settings{Limits: model.DefaultLimits()},
		observers: map[*func(model.Event)]bool{}, runs: map[[2]string]Run{},
	}
}

// Status returns a plausible status of a user's stdio server.
func Status(server string, state model.ServerState) model.ServerStatus {
	return model.ServerStatus{
		ServerID:  model.ServerID{Name: server, Scope: model.ScopeUser, Source: "settings.json"},
		Transport: model.TransportStdio, State: state, Prefix: names.Servers([]string{server})[server].Name,
	}
}

// Connect makes a server connected with these tools, replacing any that it had.
func (h *Host) Connect(server string, tools ...Tool) {
	h.SetOffer(h.NewOffer(server, tools...))
	h.SetStatus(Status(server, model.StateConnected))
}

// NewOffer builds an offer that a test can add to before [Host.SetOffer].
func (h *Host) NewOffer(server string, tools ...Tool) *model.Offer {
	h.mu.Lock()
	defer h.mu.Unlock()
	status := Status(server, model.StateConnected)
	originals := make([]string, len(tools))
	for i, tool := range tools {
		originals[i] = tool.Name
	}
	public := names.Items(server, names.Public{Name: status.Prefix}, originals)
	offer := &model.Offer{Server: status.ServerID}
	for _, tool := range tools {
		var hints model.Hints
		if tool.ReadOnly {
			hints.ReadOnly = new(true)
		}
		if tool.Destructive {
			hints.Destructive = new(true)
		}
		annotations, _ := json.Marshal(hints)
		h.runs[[2]string{server, tool.Name}] = tool.Run
		offer.Tools = append(offer.Tools, &model.Tool{
			Name: public[tool.Name].Name, Clash: public[tool.Name].Clash, Server: server, Tool: tool.Name, Description: tool.Description,
			InputSchema: json.RawMessage(cmp.Or(tool.Schema, `{"type":"object"}`)), Annotations: annotations, Hints: hints,
		})
	}
	return offer
}

// SetOffer replaces a server's offer.
func (h *Host) SetOffer(offer *model.Offer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	name, old := offer.Server.Name, h.catalog.Offer(offer.Server.Name)
	next := *h.catalog
	next.Offers = append(slices.DeleteFunc(slices.Clone(next.Offers), func(o *model.Offer) bool { return o == old }), offer)
	slices.SortFunc(next.Offers, func(a, b *model.Offer) int { return strings.Compare(a.Server.Name, b.Server.Name) })
	h.catalog = &next
	event := model.CatalogChanged{Server: name, Tools: len(offer.Tools), Catalog: h.catalog}
	if old.Server.Name != "" {
		event.Added, event.Removed = missing(offer, old), missing(old, offer)
	}
	h.emit(event)
}

func missing(of, in *model.Offer) (names []string) {
	for _, tool := range of.Tools {
		if _, ok := in.Tool(tool.Tool); !ok {
			names = append(names, tool.Name)
		}
	}
	return names
}

// SetLocalSkills replaces the local skills.
func (h *Host) SetLocalSkills(skills ...model.Skill) {
	h.mu.Lock()
	defer h.mu.Unlock()
	next := *h.catalog
	next.LocalSkills = skills
	h.catalog = &next
	h.emit(model.CatalogChanged{Skills: len(skills), Catalog: h.catalog})
}

// SetStatus adds a server or changes its status.
func (h *Host) SetStatus(status model.ServerStatus) {
	h.mu.Lock()
	defer h.mu.Unlock()
	state := model.State{Servers: slices.Clone(h.catalog.Servers)}
	state.Apply(model.Record{Event: status})
	next := *h.catalog
	next.Servers = state.Servers
	h.catalog = &next
	h.emit(status)
}

// SetSettings changes the settings.
func (h *Host) SetSettings(change func(*model.Settings)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	next := *h.settings
	change(&next)
	h.settings = &next
	h.emit(model.SettingsChanged{})
}

// Emit sends any other host event. A warning also reaches later observers.
func (h *Host) Emit(event model.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, ok := event.(model.Warning); ok {
		h.warnings = append(h.warnings, event)
	}
	h.emit(event)
}

func (h *Host) emit(event model.Event) {
	for observer := range h.observers {
		(*observer)(event)
	}
	close(h.changed)
	h.changed = make(chan struct{})
}

// Requests returns all that was invoked so far.
func (h *Host) Requests() []model.Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

// Observe implements [model.Host].
func (h *Host) Observe(observer func(model.Event)) func() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, status := range h.catalog.Servers {
		observer(status)
	}
	for _, offer := range h.catalog.Offers {
		observer(model.CatalogChanged{Server: offer.Server.Name, Tools: len(offer.Tools), Catalog: h.catalog})
	}
	if skills := h.catalog.LocalSkills; len(skills) > 0 {
		observer(model.CatalogChanged{Skills: len(skills), Catalog: h.catalog})
	}
	for _, warning := range h.warnings {
		observer(warning)
	}
	h.observers[&observer] = true
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.observers, &observer)
	}
}

// Settings implements [model.Host].
func (h *Host) Settings() *model.Settings {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.settings
}

// Catalog implements [model.Host].
func (h *Host) Catalog() *model.Catalog {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.catalog
}

// Await implements [model.Host]. It waits, with no time limit, while a wanted server is connecting.
func (h *Host) Await(ctx context.Context, want func(string) bool) []string {
	for {
		h.mu.Lock()
		catalog, changed := h.catalog, h.changed
		h.mu.Unlock()
		var behind []string
		for _, status := range catalog.Servers {
			if status.State == model.StateConnecting && want(status.Name) {
				behind = append(behind, status.Name)
			}
		}
		if behind == nil {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return behind
		}
	}
}

// Ready implements [model.Host].
func (h *Host) Ready(ctx context.Context, server string) error {
	if h.Await(ctx, func(name string) bool { return name == server }) != nil {
		return ctx.Err()
	}
	switch status, _ := h.Catalog().Status(server); status.State {
	case model.StateConnected:
		return nil
	case model.StatePendingApproval, model.StateNeedsAuth:
		return model.FaultNeedsUser.Errorf("%s is %s", server, status.State)
	case model.StateFailed:
		return fmt.Errorf("%s failed: %s", server, status.Cause)
	}
	return model.FaultUsage.Errorf("there is no usable server %q", server)
}

// Refresh implements [model.Host].
func (h *Host) Refresh(ctx context.Context, server string) error { return h.Ready(ctx, server) }

// Invoke implements [model.Host].
func (h *Host) Invoke(ctx context.Context, request model.Request, origin model.Origin) (model.Reply, error) {
	h.mu.Lock()
	h.requests = append(h.requests, request)
	run := h.runs[[2]string{request.Server, request.Name}]
	h.mu.Unlock()
	switch {
	case run != nil && request.Kind == model.RequestTool:
		text, err := run(ctx, request.Arguments, origin)
		return TextReply(text), err
	case h.OnInvoke != nil:
		return h.OnInvoke(ctx, request, origin)
	}
	return TextReply(request.Name + " " + string(request.Arguments)), nil
}

// TextReply is a reply that holds one text.
func TextReply(text string) model.Reply {
	return model.Reply{
		Raw:      json.RawMessage(`{"content":[{"type":"text","text":` + string(schema.Quote(text)) + `}]}`),
		Output:   model.Output{Text: text},
		Messages: []*model.Message{{Role: model.RoleUser, Text: text}},
	}
}

// Complete implements [model.Host].
func (h *Host) Complete(_ context.Context, request model.Request, argument, prefix string) ([]string, error) {
	if h.OnComplete == nil {
		return nil, nil
	}
	return h.OnComplete(request, argument, prefix), nil
}

// Watch implements [model.Host].
func (*Host) Watch(context.Context, model.WatchResource) error { return nil }

// Control implements [model.Host]. Without OnControl, it moves the server to the state that the action implies.
func (h *Host) Control(ctx context.Context, control model.ControlServer, origin model.Origin) error {
	if h.OnControl != nil {
		return h.OnControl(ctx, control, origin)
	}
	status, _ := h.Catalog().Status(control.Server)
	status.Changed, status.Cause = status.Changed && control.Action != model.ActAccept, ""
	status.State = cmp.Or(map[model.ServerAction]model.ServerState{
		model.ActReject: model.StateRejected, model.ActWithdraw: model.StatePendingApproval,
		model.ActDisable: model.StateDisabled, model.ActSignOut: model.StateNeedsAuth,
	}[control.Action], model.StateConnected)
	h.SetStatus(status)
	return nil
}

// Review implements [model.Host].
func (h *Host) Review(server string) (model.Review, error) { return h.Reviews[server], nil }

// Drift implements [model.Host].
func (h *Host) Drift(server string) (model.Drift, error) { return h.Drifts[server], nil }

// SaveGrant implements [model.Host].
func (h *Host) SaveGrant(grant model.Grant) error {
	h.SetSettings(func(s *model.Settings) { s.Grants = append(slices.Clone(s.Grants), grant) })
	return nil
}
