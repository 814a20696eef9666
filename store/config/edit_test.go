package config

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

func TestEditsKeepTheRestOfTheFile(t *testing.T) {
	const before = `// mine
{
	"Servers": {
		/* first */
		"old": {
			"command": "a", // why
			"description": "kept",
			"environment": {"N": 1},
			"args": ["x"]
		} // last
	},
	"model": "a/b" // cheap
}
`
	const after = `// mine
{
	"Servers": {
		/* first */
		"old": {
			"command": "b", // why
			"description": "kept",
			"args": ["x"],
			"disabled": true
		}, // last
		"new": {
			"url": "https://h/?a=1&b=<2>"
		}
	},
	"model": "c/d" // cheap
}
`
	for _, newline := range []string{"\n", "\r\n"} {
		w := newWorld(t)
		w.write(w.user(), strings.ReplaceAll(before, "\n", newline))
		must(t, w.PutServer(model.ScopeUser, "new", model.Entry{URL: "https://h/?a=1&b=<2>"}, false))
		must(t, w.PutServer(model.ScopeUser, "old", model.Entry{Command: "b", Args: []string{"x"}}, true))
		must(t, w.PutServer(model.ScopeUser, "brief", model.Entry{Command: "c"}, false))
		must(t, w.RemoveServer(w.server("brief").ID))
		must(t, w.SetDisabled(w.server("old").ID, true))
		must(t, w.SetModel("c/d"))
		if got := w.read(w.user()); got != strings.ReplaceAll(after, "\n", newline) {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestTwentyEditsAtOnceLoseNothing(t *testing.T) {
	w := newWorld(t)
	var editors sync.WaitGroup
	for i := range 20 {
		editors.Go(func() {
			store, name := &Store{Workspace: w.Workspace}, fmt.Sprint("s", i)
			for _, err := range []error{
				store.PutServer(model.ScopeLocal, name, model.Entry{Command: name}, false),
				store.PutServer(model.ScopeProject, name, model.Entry{Command: name}, false),
				store.AddRule(model.Rule{Effect: model.EffectDeny, Pattern: name}),
			} {
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	editors.Wait()
	if got := w.load(); len(got.Servers) != 40 || len(got.Rules) != 20 {
		t.Errorf("%d servers and %d rules are left", len(got.Servers), len(got.Rules))
	}
	if entries, _ := os.ReadDir(w.Workspace.Root); len(entries) != 2 {
		t.Errorf("the checkout holds %v, want only .git and .mcp.json", entries)
	}
	wantText(t, w.read(w.local()), "{\n  \"version\": 1,\n")
	for path, want := range map[string]os.FileMode{w.local(): 0o600, w.Workspace.ProjectDir: 0o700, w.inRoot(".mcp.json"): 0o644} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want && runtime.GOOS != "windows" {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestEditsThatAreRefused(t *testing.T) {
	w := newWorld(t)
	entry := model.Entry{Command: "a"}
	must(t, w.PutServer(model.ScopeUser, "s", entry, false))
	must(t, w.PutServer(model.ScopeUser, "later", model.Entry{URL: "${NOT_YET}"}, false))
	before := w.read(w.user())
	wantError(t, w.PutServer(model.ScopeUser, "s", entry, false), "already exists")
	wantError(t, w.PutServer(model.ScopeSession, "t", entry, false), "session")
	wantError(t, w.PutServer(model.ScopeUser, "a\nb", entry, false), "no name")
	wantError(t, w.PutServer(model.ScopeUser, "t", model.Entry{URL: "http://u:p@h"}, false), "in clear")
	wantError(t, w.PutServer(model.ScopeUser, "t", model.Entry{Command: "a", Pinning: "hard"}, false), "pinning")
	wantError(t, w.RemoveServer(model.ServerID{Name: "t", Scope: model.ScopeUser}), "no server")
	wantError(t, w.RemoveServer(model.ServerID{Name: "t", Scope: model.ScopeProject, Source: w.inHome(".mcp.json")}), "not a file of this workspace")
	wantError(t, w.AddRule(model.Rule{Effect: model.EffectAllow, Pattern: "*", Scope: model.ScopeProject}), "project")
	wantError(t, w.RemoveRule(model.Rule{Effect: model.EffectAllow, Pattern: "*", Scope: model.ScopeUser}), "no allow rule")
	if w.read(w.user()) != before {
		t.Errorf("the file changed:\n%s", w.read(w.user()))
	}
}

func TestProjectScopeRefusesALiteralSecret(t *testing.T) {
	w := newWorld(t)
	for want, entry := range map[string]model.Entry{
		"env API_KEY as '${API_KEY}'":                      {Command: "a", Env: map[string]string{"API_KEY": "hunter2"}},
		"env API_KEY as '${K}'":                            {Command: "a", Env: map[string]string{"API_KEY": "${K:-hunter2}"}},
		"header Authorization as 'Bearer ${MY_API_TOKEN}'": {URL: "https://h", Headers: map[string]string{"Authorization": "Bearer hunter2"}},
		"url as 'https://h/?token=${MY_API_TOKEN}&page=1'": {URL: "https://h/?token=hunter2&page=1"},
		"args as '--password=${MY_API_TOKEN}'":             {Command: "a", Args: []string{"--password=hunter2"}},
	} {
		err := w.PutServer(model.ScopeProject, "my-api", entry, false)
		wantError(t, err, want, "--scope local")
		if _, absent := os.Stat(w.inRoot(".mcp.json")); strings.Contains(err.Error(), "hunter2") || absent == nil {
			t.Errorf("the credential got out: %v", err)
		}
	}
	must(t, w.PutServer(model.ScopeProject, "s", model.Entry{Command: "a", Env: map[string]string{"API_KEY": "${API_KEY}", "AWS_REGION": "eu-west-1"}}, false))
}

func TestAMaskKeepsTheStoredValue(t *testing.T) {
	w := newWorld(t)
	entry := model.Entry{Type: model.TransportStdio, Command: "a", Args: []string{"--token", "one", "--token", "two"}, Env: map[string]string{"API_KEY": "three"}}
	must(t, w.PutServer(model.ScopeUser, "s", entry, false))
	edited := Redact(entry)
	edited.Args, entry.Args = slices.Insert(edited.Args, 0, "-v"), slices.Insert(entry.Args, 0, "-v")
	must(t, w.PutServer(model.ScopeUser, "s", edited, true))
	if got := w.server("s").Entry; !reflect.DeepEqual(got, entry) {
		t.Errorf("got %+v", got)
	}
	edited.Env["OTHER"] = safe.Mask
	wantError(t, w.PutServer(model.ScopeUser, "s", edited, true), "env OTHER", "whole value")

	remote := model.Entry{URL: "https://app:hunter2@h/?key=four"}
	must(t, w.PutServer(model.ScopeUser, "r", remote, false))
	must(t, w.PutServer(model.ScopeUser, "r", Redact(remote), true))
	if got := w.server("r").Entry; got.URL != remote.URL {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyTheUsersOwnLinksAreWrittenThrough(t *testing.T) {
	w := newWorld(t)
	dotfile := w.write(w.inHome("dotfiles/settings.json"), "{}")
	w.link(w.user(), dotfile)
	w.link(w.inRoot(".mcp.json"), dotfile)
	wantError(t, w.PutServer(model.ScopeProject, "s", model.Entry{Command: "a"}, false), "is a link")
	must(t, w.SetModel("a/b"))
	if got := w.read(dotfile); got != "{\n  \"model\": \"a/b\"\n}" {
		t.Errorf("got %q", got)
	}
}

func TestAProjectServerIsDisabledInLocalScope(t *testing.T) {
	w := newWorld(t)
	const shared = `{"s": {"command": "a"}, "off": {"command": "a", "disabled": true}}`
	w.write(w.inRoot(".mcp.json"), shared)
	w.write(w.user(), `{"s": {"command": "mine"}, "u": {"command": "a", "enabled": false}}`)
	for _, disabled := range []bool{true, true, false} {
		must(t, w.SetDisabled(w.server("s").ID, disabled))
		must(t, w.SetDisabled(w.server("u").ID, disabled))
		if w.server("s").Entry.Disabled != disabled || w.server("u").Entry.Disabled != disabled || w.load().Servers[0].Entry.Disabled || w.read(w.inRoot(".mcp.json")) != shared {
			t.Errorf("after %v: %+v", disabled, w.load().Servers)
		}
	}
	wantError(t, w.SetDisabled(w.server("off").ID, false), ".mcp.json itself")
}

func TestRulesGrantsAndModel(t *testing.T) {
	w := newWorld(t)
	w.write(w.local(), `{"Model": "a/b", "Permissions": {"Deny": ["x"]}}`)
	rule := model.Rule{Effect: model.EffectDeny, Pattern: "mcp__s", Scope: model.ScopeLocal}
	grant := model.Grant{Server: model.ServerID{Name: "s", Scope: model.ScopeUser, Source: w.user()}, Tool: "t"}
	for range 2 {
		must(t, w.AddRule(rule))
		must(t, w.AddGrant(grant))
	}
	must(t, w.SetModel("c/d"))
	if got := w.load(); len(got.Rules) != 2 || got.Rules[1] != rule || !slices.Equal(got.Grants, []model.Grant{grant}) || got.Model != "c/d" {
		t.Errorf("got %+v", got)
	}
	must(t, w.RemoveRule(rule))
	must(t, w.RemoveGrant(grant))
	if got := w.read(w.local()); got != `{"Model": "c/d", "Permissions": {"Deny": ["x"], "saved": []}}` {
		t.Errorf("got %s", got)
	}
	if _, err := os.Stat(w.user()); err == nil {
		t.Error("an edit that changed nothing made a file")
	}
}
