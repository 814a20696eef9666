package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
)

func TestWatchSeesEveryFileThatIsRead(t *testing.T) {
	w := newWorld(t)
	w.Files = []string{w.write(w.inHome("extra/servers.json"), "{}")}
	w.link(w.inRoot(".patchbay/skills/loop"), "loop")
	seen := make(chan string, 1000)
	must(t, w.Watch(t.Context(), func() {
		settings, _ := w.Load()
		skills, _ := LocalSkills(w.Workspace)
		seen <- fmt.Sprint(settings, skills)
	}))
	await := func(text string, present bool) {
		t.Helper()
		for {
			select {
			case state := <-seen:
				if strings.Contains(state, text) == present {
					return
				}
			case <-time.After(time.Minute):
				t.Fatalf("no change was reported for %s", text)
			}
		}
	}
	for i, scope := range []model.Scope{model.ScopeUser, model.ScopeLocal, model.ScopeProject, model.ScopeLocal} {
		name := fmt.Sprint("server-number-", i) // the first two are in folders that do not exist yet
		must(t, w.PutServer(scope, name, model.Entry{Command: "a"}, false))
		await(name, true)
	}
	w.write(w.Files[0], `{"in-session": {"command": "a"}}`)
	await("in-session", true)
	must(t, os.Remove(w.inRoot(".mcp.json")))
	await("server-number-2", false)
	for _, text := range []string{"new-skill", "edited-skill"} {
		w.write(filepath.Join(w.Workspace.ConfigDir, "skills", "s", "SKILL.md"), text)
		await(text, true)
	}
	w.link(w.inRoot("AGENTS.md"), w.write(w.inRoot("docs/rules.md"), "first-rules"))
	await("first-rules", true)
	w.write(w.inRoot("docs/rules.md"), "second-rules")
	await("second-rules", true)
}
