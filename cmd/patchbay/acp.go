package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/store/session"
	"github.com/patchbay-mcp/patchbay/ui/acp"
)

func (a *app) acpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "acp", Short: "Serve an editor over the Agent Client Protocol", Args: noArgs,
		Long: "Serve an editor over the Agent Client Protocol, on stdin and stdout. The editor starts this command.",
		Example: `  patchbay acp
  acpx --agent "patchbay acp" exec "Which tools do you have?"`,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serveACP(cmd.Context()) },
	}
	a.modelFlags(cmd)
	return cmd
}

func (a *app) serveACP(ctx context.Context) error {
	if _, err := a.engineConfig(); err != nil {
		return err // a wrong flag fails now, and not in every session
	}
	if _, err := a.locate(""); err != nil {
		return err
	}
	config := acp.Config{Version: version(), Open: a.openSession, Stored: a.storedIn}
	return a.outliveReader(func() error { return acp.Serve(ctx, config, a.stdin, a.stdout) })
}

func (a *app) openSession(cwd string, servers []model.Declaration) (_ engine.Config, release func(), _ error) {
	s, err := a.open(place{dir: cwd, servers: servers})
	if err != nil {
		return engine.Config{}, nil, a.maskError(err)
	}
	ctx, stopFollowing := context.WithCancel(context.Background())
	a.runInBackground(ctx, s)
	return s.engine, func() {
		stopFollowing()
		s.close()
	}, nil
}

func (a *app) storedIn(cwd string) ([]model.SessionInfo, error) {
	workspace, err := a.locate(cwd)
	if err != nil {
		return nil, err
	}
	if cwd == "" {
		return session.Store{Workspace: workspace}.ListEverywhere()
	}
	return session.Store{Workspace: workspace}.List()
}
