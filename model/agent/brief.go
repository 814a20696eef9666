package agent

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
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
	info     model.ModelInfo
	stored   bool
}

// brief brings what the model knows of the servers up to date, with as little
// change to the request's prefix as the provider and the tools allow.
func (a *Agent) brief(ctx context.Context, info model.ModelInfo, only []string) error {
	told := a.History.briefing
	if !sameLimit(told.Only, only) {
		told = model.Briefed{}
	}
	behind := a.awaitServers(ctx, info, told.Search, only)
	if err := ctx.Err(); err != nil {
		return err
	}
	now := briefed{a.view(only), a.Host.Settings(), info, a.History.stored}
	if told.Prefix == nil || now != a.briefed {
		if err := a.tellChanges(told, now, behind); err != nil {
			return err
		}
		a.briefed = now
	}
	return a.tellGuidance(now.view)
}

func (a *Agent) tellChanges(told model.Briefed, now briefed, behind []string) error {
	a.warnOfIdleRules(now.view)
	next, project := model.Briefed{Known: known(now.view, behind, told)}, projectDigest(now)
	searching, bound := told.Search || now.view.needsSearch(now.settings.Limits, now.info), a.History.binds(now.info)
	// A note serves only for what servers change, and only if the model can call tools outside its list.
	if (told.Search || bound) && offers(told.Prefix, toolCall) && told.Project == project {
		next.Note = changeNote(told, next.Known, a.briefed.view, now.view)
	} else if prefix := a.prefix(now, searching); !samePrefix(prefix, told.Prefix) || told.Project != project {
		if bound {
			if err := a.Stage.Emit(model.Compacted{DropNative: true}); err != nil {
				return err
			}
		}
		next.Prefix, next.Search, next.Only, next.Project = prefix, searching, now.view.only, project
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

func offers(prefix *model.Prefix, tool string) bool {
	return prefix != nil && slices.ContainsFunc(prefix.Tools, func(spec model.ToolSpec) bool { return spec.Name == tool })
}

func samePrefix(a, b *model.Prefix) bool {
	return b != nil && a.System == b.System && slices.EqualFunc(a.Tools, b.Tools, func(x, y model.ToolSpec) bool { return reflect.DeepEqual(x, y) })
}

func projectDigest(from briefed) string {
	sum := sha256.Sum256([]byte(from.settings.Instructions + skillList(from.view.localSkills)))
	return hex.EncodeToString(sum[:8])
}

// awaitServers waits for the servers that the request needs, and returns those left behind.
func (a *Agent) awaitServers(ctx context.Context, info model.ModelInfo, searching bool, only []string) []string {
	current := a.view(only)
	want := func(name string) bool { return !current.closes(name) }
	if searching || current.needsSearch(a.Host.Settings().Limits, info) {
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

func known(v *view, behind []string, told model.Briefed) map[string]string {
	digests := map[string]string{}
	for _, server := range v.catalog.Servers {
		// After a resume, a server that is on its way is not one that has gone.
		if digest := told.Known[server.Name]; digest != "" && digest != knownSignIn && server.State == model.StateConnecting && !v.policy.Closes(server) {
			digests[server.Name] = digest
		}
	}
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
