package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/assets"
	"github.com/patchbay-mcp/patchbay/mcp/demo"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/scripted"
	"github.com/patchbay-mcp/patchbay/store/disk"
	"github.com/patchbay-mcp/patchbay/ui/headless"
)

const (
	demoRequest  = "review the prod-vpc template"
	demoHint     = "The servers are real, and the model is a script. Press enter, or ask for help."
	demoWordPace = 18 * time.Millisecond
	demoStepPace = 250 * time.Millisecond
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "demo", Short: "Try patchbay on bundled servers and a scripted model", Args: noArgs, Example: "  patchbay demo",
		Long: "Try patchbay on bundled servers and a scripted model. It needs no key and no network, and touches none\n" +
			"of your settings. Without a terminal, it plays one conversation as text.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.outliveReader(func() error { return a.demo(cmd.Context()) })
		},
	}
	var pace time.Duration
	serve := &cobra.Command{
		Use: "serve catalog|reviewer|deployer", Short: "Run one of the demo's servers on stdio", Args: between(1, 1),
		Example:   "  patchbay inspect -- patchbay demo serve catalog",
		ValidArgs: []string{demo.Catalog, demo.Reviewer, demo.Deployer},
		RunE:      func(cmd *cobra.Command, args []string) error { return demo.Serve(cmd.Context(), args[0], pace) },
	}
	serve.Flags().DurationVar(&pace, "pace", demoStepPace, "the pause between progress reports")
	cmd.AddCommand(serve)
	return cmd
}

func (a *app) demo(ctx context.Context) error {
	home, err := os.MkdirTemp("", "patchbay-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	onScreen := a.hasScreen()
	if err := writeDemoHome(home, onScreen); err != nil {
		return err
	}
	a.env = append(a.env, "PATCHBAY_CONFIG_DIR="+filepath.Join(home, "config"), "PATCHBAY_KEYRING=off", "PATCHBAY_MODEL="+scripted.Ref)
	s, err := a.open(place{dir: filepath.Join(home, "infra"), fullScreen: onScreen})
	if err != nil {
		return err
	}
	defer s.close()
	if s.engine.Models, err = scripted.New(demoWordPace); err != nil {
		return err
	}
	if onScreen {
		return a.workbench(ctx, s, opening{draft: demoRequest, hint: demoHint})
	}
	run := &headless.Run{Stdout: a.stdout, Format: headless.Transcript}
	run.Stderr = a.stderr
	return a.runTurn(ctx, s, run, model.Submit{Text: demoRequest})
}

// writeDemoHome makes a configuration folder and a checkout. On screen the
// checkout declares the deployer, so that it needs approval.
func writeDemoHome(home string, onScreen bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	declare := func(path string, servers ...string) error {
		entries := map[string]model.Entry{}
		for _, name := range servers {
			entries[name] = model.Entry{Command: self, Args: []string{"demo", "serve", name}}
		}
		text, _ := json.MarshalIndent(map[string]map[string]model.Entry{"mcpServers": entries}, "", "  ")
		return disk.ReplaceCache(filepath.Join(home, path), text)
	}
	pipeline, err := assets.Demo.ReadFile("demo/review-and-deploy.yaml")
	err = errors.Join(err,
		os.MkdirAll(filepath.Join(home, "infra", ".git"), disk.FolderMode),
		disk.ReplaceCache(filepath.Join(home, "config", "pipelines", "review-and-deploy.yaml"), pipeline))
	if onScreen {
		return errors.Join(err, declare("config/settings.json", demo.Catalog, demo.Reviewer), declare("infra/.mcp.json", demo.Deployer))
	}
	return errors.Join(err, declare("config/settings.json", demo.Catalog, demo.Reviewer, demo.Deployer))
}
