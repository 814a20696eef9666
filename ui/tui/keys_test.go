package tui_test

import (
	"os"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/catalog"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/servers"
	"github.com/patchbay-mcp/patchbay/ui/tui/traffic"
	"github.com/patchbay-mcp/patchbay/ui/tui/tuitest"
)

// settingsOnly is as much of a host as a table of actions looks at.
type settingsOnly struct{ servers.Host }

func (settingsOnly) Settings() *model.Settings { return &model.Settings{} }

func TestTheKeyReferenceIsTheTableOfActions(t *testing.T) {
	const path, marker = "../../docs/keys.md", "<!-- The rest is generated: UPDATE_GOLDEN=1 go test ./ui/tui -->\n\n"
	d := tuitest.Start(t, tuitest.Options{Views: map[kit.Tab]func(*kit.Env) kit.View{
		kit.Catalog: func(env *kit.Env) kit.View { return catalog.New(env, catalog.Config{Masker: &safe.Masker{}}) },
		kit.Traffic: func(env *kit.Env) kit.View { return traffic.New(env, nil) },
		kit.Servers: func(env *kit.Env) kit.View { return servers.New(env, servers.Config{Host: settingsOnly{}}) },
	}})
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	intro, tables, _ := strings.Cut(string(page), marker)
	want := d.Root.KeyReference()
	if os.Getenv("UPDATE_GOLDEN") != "" {
		tables, err = want, os.WriteFile(path, []byte(intro+marker+want), 0o600)
	}
	if tables != want || err != nil {
		t.Errorf("%s is out of date (%v); run this test with UPDATE_GOLDEN=1", path, err)
	}
}
