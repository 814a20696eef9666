package servers_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/patchbay-mcp/patchbay/mcp/monitor"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/servers"
	"github.com/patchbay-mcp/patchbay/ui/tui/tuitest"
)

// host adds settings edits to the stand-in, and notes each thing that it is asked to do.
type host struct {
	*modeltest.Host
	*monitor.Monitor
	entry     model.Entry
	findings  []model.Finding
	decisions []model.TrustDecision
	audit     []model.AuditEntry
	report    model.ImportReport
	lintErr   error

	mu   sync.Mutex
	done []string
	put  model.Entry
}

func newHost() *host {
	h := &host{Host: modeltest.NewHost(), Monitor: monitor.New(nil, nil)}
	h.OnControl = func(_ context.Context, c model.ControlServer, _ model.Origin) error {
		return h.note(c.Action, c.Server, c.Digest)
	}
	return h
}

func (h *host) note(words ...any) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.done = append(h.done, fmt.Sprintf("%v", words))
	return nil
}

func (h *host) expect(t *testing.T, want ...string) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.done, want) {
		t.Errorf("the host did %q, want %q", h.done, want)
	}
}

func (h *host) Lint(string) ([]model.Finding, error)        { return h.findings, h.lintErr }
func (h *host) Decisions() ([]model.TrustDecision, error)   { return h.decisions, nil }
func (h *host) ResetProjectChoices() error                  { return h.note("reset") }
func (h *host) AuditLog(string) ([]model.AuditEntry, error) { return h.audit, nil }

func (h *host) Entry(server string) (model.Declaration, error) {
	status, _ := h.Catalog().Status(server)
	return model.Declaration{ID: status.ServerID, Entry: h.entry}, nil
}

func (h *host) PutServer(scope model.Scope, name string, entry model.Entry, replace bool) error {
	if _, exists := h.Catalog().Status(name); exists && !replace {
		return errors.New(name + " exists already")
	}
	h.put = entry
	h.SetStatus(modeltest.Status(name, model.StateConnecting))
	return h.note("put", scope, name)
}

func (h *host) RemoveServer(name string, scope model.Scope) error {
	h.SetStatus(modeltest.Status(name, model.StateRemoved))
	return h.note("remove", scope, name)
}

func (h *host) Import(file string, dryRun bool) (model.ImportReport, error) {
	return h.report, h.note("import", file, dryRun)
}

func (h *host) AddRule(rule model.Rule) error {
	h.SetSettings(func(s *model.Settings) { s.Rules = append(slices.Clone(s.Rules), rule) })
	return nil
}

func without[T comparable](all []T, one T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(each T) bool { return each == one })
}

func (h *host) RemoveRule(rule model.Rule) error {
	h.SetSettings(func(s *model.Settings) { s.Rules = without(s.Rules, rule) })
	return nil
}

func (h *host) RemoveGrant(grant model.Grant) error {
	h.SetSettings(func(s *model.Settings) { s.Grants = without(s.Grants, grant) })
	return nil
}

func projectServer(name string, state model.ServerState) model.ServerStatus {
	status := modeltest.Status(name, state)
	status.Scope, status.Source = model.ScopeProject, "/home/user/infra/.mcp.json"
	return status
}

// stocked has a server that works, one that was rejected, and one that failed.
func stocked() *host {
	h := newHost()
	offer := h.NewOffer("catalog",
		modeltest.Tool{Name: "get_template", Description: "Read one template.", ReadOnly: true},
		modeltest.Tool{Name: "put_template", Description: "Store a template."})
	offer.Instructions = "Templates are YAML. 模板是 YAML。\x1b[2J"
	h.SetOffer(offer)
	up := modeltest.Status("catalog", model.StateConnected)
	up.Software, up.Protocol, up.Capabilities, up.Source = "catalog 1.4.0", "2025-11-25", []string{"tools", "logging"}, "/home/user/.config/patchbay/settings.json"
	h.SetStatus(up)
	h.SetStatus(projectServer("deploy", model.StateRejected))
	down := modeltest.Status("账单-with-a-long-name-indeed", model.StateFailed)
	down.Transport, down.Cause = model.TransportHTTP, "127.0.0.1:9 refused the connection; start the server, or check its port"
	h.SetStatus(down)
	h.Reviews = map[string]model.Review{
		"catalog": {Target: "npx -y catalog-server"},
		down.Name: {Target: "http://127.0.0.1:9/mcp"},
		"deploy": {
			ID: projectServer("deploy", "").ServerID, Entry: model.Entry{Command: "sh"}, Target: "sh ./deploy\u200b.sh", Digest: "d1",
			Sandbox: &model.Sandbox{Write: []string{"."}},
		},
	}
	for i, took := range []time.Duration{2, 3, 2, 9, 4, 14, 3} {
		h.AddCall("catalog", took*time.Millisecond, i == 3)
	}
	return h
}

func start(t testing.TB, h *host) *tuitest.Driver {
	return tuitest.Start(t, tuitest.Options{Host: h, First: kit.Servers, Activity: h.Activity(), Views: views(h)})
}

func views(h *host) map[kit.Tab]func(*kit.Env) kit.View {
	return map[kit.Tab]func(*kit.Env) kit.View{
		kit.Servers: func(env *kit.Env) kit.View { return servers.New(env, servers.Config{Host: h, Audit: h}) },
	}
}
