package agent

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

// What [model.Briefed.Known] holds for a server without an offer.
const (
	knownConnecting = "connecting"
	knownSignIn     = "needs_auth"
)

// briefed is what the latest briefing was made from.
type briefed struct {
	view     *view
	settings *model.Settings
	binds    bool
}

// brief brings what the model knows of the servers up to date, with as little
// change to the request's prefix as the provider and the tools allow.
func (a *Agent) brief(ctx context.Context, info model.ModelInfo, only []string) error {
	told := a.History.briefing
	if !sameLimit(told.Only, only) {
		told = model.Briefed{}
	}
	behind := a.awaitServers(ctx, told.Search, only)
	if err := ctx.Err(); err != nil {
		return err
	}
	now, before := briefed{a.view(only), a.Host.Settings(), info.BindsPrefix}, a.briefed
	if told.Prefix != nil && now == before {
		return nil
	}
	a.briefed = now
	a.warnOfIdleRules(now.view)

	next := model.Briefed{Known: known(now.view, behind)}
	searching := told.Search || now.view.needsSearch(now.settings.Limits)
	if told.Prefix != nil && (told.Search || info.BindsPrefix && a.History.bound) {
		next.Note = changeNote(told, next.Known, before.view, now.view)
	} else if prefix := a.prefix(now, searching); !reflect.DeepEqual(prefix, told.Prefix) {
		if info.BindsPrefix && a.History.bound {
			if err := a.Stage.Emit(model.Compacted{DropNative: true}); err != nil {
				return err
			}
		}
		next.Prefix, next.Search, next.Only = prefix, searching, only
	}
	behind = slices.DeleteFunc(behind, func(server string) bool { return told.Known[server] == knownConnecting })
	if len(behind) > 0 {
		next.Note = strings.TrimSpace(next.Note + "\nStill connecting, so their tools are missing for now: " + strings.Join(behind, ", ") + ".")
	}
	if next.Prefix == nil && next.Note == "" && maps.Equal(next.Known, told.Known) {
		return nil
	}
	return a.Stage.Emit(next)
}

// awaitServers waits for the servers that the request needs, and returns those left behind.
func (a *Agent) awaitServers(ctx context.Context, searching bool, only []string) []string {
	current := a.view(only)
	want := func(string) bool { return true }
	if searching || current.needsSearch(a.Host.Settings().Limits) {
		// The request holds no definitions but those of alwaysLoad servers. A live
		// server is awaited only for a list change that it has announced.
		want = func(name string) bool {
			server := current.server(name)
			return server != nil && (server.AlwaysLoad || !server.Remembered)
		}
	}
	behind := a.Stage.Await(ctx, want)
	for _, server := range behind {
		if ctx.Err() == nil {
			a.warnOnce(model.Warning{Code: "server_slow", Server: server, Message: server +
				" is still connecting, so the model goes on without it; it joins the conversation once it is up"})
		}
	}
	return behind
}

func known(v *view, behind []string) map[string]string {
	digests := map[string]string{}
	for _, server := range v.servers {
		digests[server.Server.Name] = server.digest()
	}
	for _, server := range v.signIns {
		digests[server.Name] = knownSignIn
	}
	for _, server := range behind {
		digests[server] = knownConnecting
	}
	return digests
}

func (a *Agent) warnOfIdleRules(v *view) {
	for _, rule := range v.policy.Idle(v.catalog, builtinTools()) {
		a.warnOnce(model.Warning{Code: "rule_unmatched", Message: fmt.Sprintf(
			"the %s rule %q (%s) matches no tool; `patchbay mcp tools` lists the names", rule.Effect, rule.Pattern, rule.Scope)})
	}
}
