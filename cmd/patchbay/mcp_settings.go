package main

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config"
)

func (a *app) settingsCommands() []*cobra.Command {
	return []*cobra.Command{
		a.addCommand(), a.addJSONCommand(), a.importCommand(), a.removeCommand(), a.listCommand(), a.getCommand(), a.reconnectCommand(),
		a.atDesk(&cobra.Command{Use: "enable NAME", Short: "Switch a server on", Args: between(1, 1), Example: "  patchbay mcp enable files"},
			configuredName, control(model.ActEnable, "Enabled %s.")),
		a.atDesk(&cobra.Command{Use: "disable NAME", Short: "Switch a server off, and keep its entry", Args: between(1, 1), Example: "  patchbay mcp disable files"},
			configuredName, control(model.ActDisable, "Disabled %s.")),
	}
}

func scopeFlag(cmd *cobra.Command, value model.Scope, help string) func() (model.Scope, error) {
	name := cmd.Flags().StringP("scope", "s", string(value), help)
	completeWords(cmd, "scope", "local", "user", "project")
	return func() (model.Scope, error) {
		if !slices.Contains([]model.Scope{value, model.ScopeLocal, model.ScopeUser, model.ScopeProject}, model.Scope(*name)) {
			return "", usage(cmd, "--scope is local, user or project")
		}
		return model.Scope(*name), nil
	}
}

// adding completes a command that makes an entry and stores it.
func (a *app) adding(cmd *cobra.Command, entry func(d *desk) (model.Entry, error)) *cobra.Command {
	scope := scopeFlag(cmd, model.ScopeLocal, "the `scope`: local (you, in this project), user (you, everywhere) or project (.mcp.json)")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	return a.atDesk(cmd, configuredName, func(_ context.Context, d *desk) error {
		where, err := scope()
		if err != nil {
			return err
		}
		made, err := entry(d)
		if err == nil {
			err = d.host.PutServer(where, d.server, made, false)
		}
		if err != nil {
			return err
		}
		switch status, _ := d.engine.Catalog().Status(d.server); {
		case status.State == model.StateInvalid:
			d.out.Warn("%s", status.Cause)
		case status.State == model.StatePendingApproval:
			return d.out.Say("Added %s to project scope. It starts once approved: patchbay mcp approve %[1]s", d.server)
		}
		return d.out.Say("Added %s to %s scope. Try it: patchbay mcp tools %[1]s", d.server, where)
	})
}

func (a *app) addCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME URL | NAME -- COMMAND [ARG…]", Short: "Add a server", Args: between(2, -1),
		Example: `  patchbay mcp add files -- npx -y @modelcontextprotocol/server-filesystem .
  patchbay mcp add --scope user docs https://mcp.example.com/mcp --header 'Authorization: Bearer ${DOCS_TOKEN}'`,
	}
	var target targetFlags
	var oauth model.OAuth
	var extra model.Entry
	target.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&oauth.ClientID, "client-id", "", "the `id` of a preregistered OAuth client")
	flags.StringVar(&oauth.ClientSecretEnv, "client-secret-env", "", "the `variable` that holds the client's secret")
	flags.IntVar(&oauth.CallbackPort, "callback-port", 0, "the loopback `port` for the sign-in callback")
	flags.StringVar(&oauth.RedirectURI, "redirect-uri", "", "the exact redirect `URI` that the client is registered with")
	flags.StringSliceVar(&oauth.Scopes, "oauth-scopes", nil, "the OAuth `scopes` to ask for")
	flags.StringVar(&oauth.AuthServerMetadataURL, "auth-server-metadata-url", "", "the `URL` of the authorisation server's metadata")
	flags.StringVar(&oauth.ClientMetadataURL, "client-metadata-url", "", "the `URL` of a client metadata document")
	flags.StringVar(&oauth.Grant, "grant", "", "the `grant`: authorization_code or client_credentials")
	flags.StringVar(&oauth.PrivateKeyFile, "private-key-file", "", "the PEM `file` that signs client credentials")
	flags.StringVar(&extra.HeadersHelper, "headers-helper", "", "a `command` that prints headers as a JSON object")
	flags.StringVar(&extra.CAFile, "ca-file", "", "a PEM `file` of private certificate authorities")
	flags.BoolVar(&extra.AllowInsecure, "allow-insecure", false, "send credentials in clear to a host that is not loopback")
	return a.adding(cmd, func(d *desk) (model.Entry, error) {
		address, program := "", d.args
		switch dash := cmd.ArgsLenAtDash(); {
		case dash < 0 && len(d.args) == 1 && (isURL(d.args[0]) || target.transport != "" && target.transport != "stdio"):
			address, program = d.args[0], nil
		case dash != 1:
			return model.Entry{}, usage(cmd, "after the name comes a URL, or -- and a command")
		}
		entry, err := target.entry(cmd, address, program)
		entry.HeadersHelper, entry.CAFile, entry.AllowInsecure = extra.HeadersHelper, extra.CAFile, extra.AllowInsecure
		if !reflect.ValueOf(oauth).IsZero() {
			entry.OAuth = &oauth
		}
		return entry, err
	})
}

func (a *app) addJSONCommand() *cobra.Command {
	return a.adding(&cobra.Command{
		Use: "add-json NAME JSON", Short: "Add a server from its JSON entry", Args: between(2, 2),
		Example: `  patchbay mcp add-json docs '{"url": "https://mcp.example.com/mcp", "pinning": "strict"}'`,
	}, func(d *desk) (model.Entry, error) { return config.ParseEntry([]byte(d.args[0])) })
}

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import [FILE]", Short: "Bring in the servers of other MCP hosts, or of one file", Args: between(0, 1),
		Example: "  patchbay mcp import --dry-run\n  patchbay mcp import ~/.cursor/mcp.json",
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would be added, and add nothing")
	return a.atDesk(cmd, noServer, func(ctx context.Context, d *desk) error {
		file, prompter := append(d.args, "")[0], a.prompter()
		preview := *dryRun || prompter.Terminal && !d.out.JSON
		report, err := d.host.Import(file, preview)
		if err != nil {
			return err
		}
		adds := len(report.Rules) > 0 || slices.ContainsFunc(report.Servers, func(s model.ImportedServer) bool { return s.Skipped == "" })
		if err := d.out.Import(report); err != nil || !preview || !adds {
			return err
		}
		if *dryRun || !prompter.Confirm(ctx, "Import these?") {
			return d.out.Say("Nothing was changed.")
		}
		if _, err := d.host.Import(file, false); err != nil {
			return err
		}
		return d.out.Say("Imported. Try them: patchbay mcp list --check")
	})
}

func (a *app) removeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Remove a server", Args: between(1, 1), Example: "  patchbay mcp remove files"}
	scope := scopeFlag(cmd, "", "the `scope` to remove it from (default: that of the entry in force)")
	return a.atDesk(cmd, configuredName, func(_ context.Context, d *desk) error {
		where, err := scope()
		if err == nil {
			err = d.host.RemoveServer(d.server, where)
		}
		if err != nil {
			return err
		}
		if other, ok := d.engine.Catalog().Status(d.server); ok {
			return d.out.Say("Removed %s. Another entry of that name remains, in %s scope.", d.server, other.Scope)
		}
		return d.out.Say("Removed %s.", d.server)
	})
}

func (a *app) listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the servers and their states", Args: noArgs, Example: "  patchbay mcp list --check"}
	check := cmd.Flags().Bool("check", false, "connect to each approved server")
	return a.atDesk(cmd, noServer, func(ctx context.Context, d *desk) error {
		if *check {
			return d.checkAll(ctx)
		}
		return d.out.Servers(d.engine.Catalog().Servers)
	})
}

// checkAll connects every approved server, and fails if one does not work.
func (d *desk) checkAll(ctx context.Context) error {
	d.host.Start()
	d.engine.Settle(ctx)
	servers := d.engine.Catalog().Servers
	if err := errors.Join(ctx.Err(), d.out.Servers(servers)); err != nil {
		return err
	}
	if slices.ContainsFunc(servers, func(s model.ServerStatus) bool {
		return s.State == model.StateFailed || s.State == model.StateInvalid || s.State == model.StateConnecting
	}) {
		return errReported
	}
	return nil
}

func (a *app) getCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "get NAME", Short: "Show a server's entry and state", Args: between(1, 1), Example: "  patchbay mcp get files --check"}
	check := cmd.Flags().Bool("check", false, "connect to it")
	return a.atDesk(cmd, configuredName, func(ctx context.Context, d *desk) error {
		review, err := d.host.Review(d.server)
		if err != nil {
			return err
		}
		if *check {
			err = d.host.Ready(ctx, d.server)
		}
		status, _ := d.engine.Catalog().Status(d.server)
		return errors.Join(err, d.out.Server(status, review))
	})
}

func (a *app) reconnectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "reconnect NAME|--all", Short: "Connect afresh, and renew what is remembered of a server", Args: between(0, 1),
		Example: "  patchbay mcp reconnect files",
	}
	all := cmd.Flags().Bool("all", false, "every approved server")
	return a.atDesk(cmd, configuredName, func(ctx context.Context, d *desk) error {
		switch {
		case *all == (d.server != ""):
			return usage(cmd, "give a name or --all")
		case *all:
			return d.checkAll(ctx)
		}
		if err := d.engine.Control(ctx, model.ControlServer{Server: d.server, Action: model.ActReconnect}); err != nil {
			return err
		}
		status, _ := d.engine.Catalog().Status(d.server)
		return d.out.Servers([]model.ServerStatus{status})
	})
}
