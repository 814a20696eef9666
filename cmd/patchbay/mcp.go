package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/store/session"
	"github.com/patchbay-mcp/patchbay/ui/cli"
	"github.com/patchbay-mcp/patchbay/ui/headless"
)

func (a *app) mcpCommand() *cobra.Command {
	sections := []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Set up servers:", a.settingsCommands()},
		{"Trust and sign in:", a.trustCommands()},
		{"Look at what they offer:", a.listingCommands()},
		{"Use them by hand:", a.requestCommands()},
	}
	var commands []*cobra.Command
	var groups []*cobra.Group
	for _, section := range sections {
		groups = append(groups, &cobra.Group{ID: section.title, Title: section.title})
		for _, cmd := range section.commands {
			cmd.GroupID = section.title
			commands = append(commands, cmd)
		}
	}
	cmd := group("mcp", "Set up, inspect and call MCP servers, with no model", commands...)
	cmd.AddGroup(groups...)
	return cmd
}

// desk is what an mcp command works with: a started engine whose warnings,
// progress and questions reach the terminal.
type desk struct {
	*site
	engine *engine.Engine
	out    cli.Printer
	// server is the one that the command names, if any; args are the arguments after it.
	server string
	args   []string
}

type deskAction func(ctx context.Context, d *desk) error

// subject says how a command names its server.
type subject int

const (
	noServer       subject = iota // it names none, and shows the state of each in its own output
	allServers                    // it names none, and uses them all
	configuredName                // its first argument, if it has one, is a name in the settings
	optionalServer                // SERVER, or else all
	oneServer                     // SERVER
)

// atDesk completes an mcp command. Its Args count the arguments after any SERVER.
func (a *app) atDesk(cmd *cobra.Command, kind subject, action deskAction) *cobra.Command {
	printer, checkArgs := a.printer(cmd), cmd.Args
	var flags targetFlags
	var questions questionFlags
	if kind >= optionalServer {
		flags.register(cmd)
		questions.register(cmd)
		cmd.Long, cmd.Args = cmd.Short+".\n\n"+cmd.Long+serverHelp, nil
	}
	if kind >= configuredName && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = a.completeServers
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var about target
		if kind >= optionalServer {
			if about, args, err = flags.resolve(cmd, args, kind == oneServer); err == nil {
				err = checkArgs(cmd, args)
			}
		} else if kind == configuredName && len(args) > 0 {
			about.name, args = args[0], args[1:]
		}
		if err != nil {
			return err
		}
		prompter, err := questions.apply(a.prompter())
		if err != nil {
			return err
		}
		prompter.Login = prompter.Login || cmd.Name() == "auth"
		d := &desk{out: printer(), server: about.name, args: args}
		return a.runAtDesk(cmd.Context(), d, about.place, prompter, d.mute(kind), action)
	}
	return cmd
}

func (a *app) runAtDesk(ctx context.Context, d *desk, where place, prompter *cli.Prompter, mute func(model.Warning) bool, action deskAction) (err error) {
	if d.site, err = a.open(where); err != nil {
		return err
	}
	defer d.close()
	config := d.site.engine
	config.Sessions, config.Asks = session.Store{Workspace: d.workspace, Unsaved: true}, prompter.Kinds()
	d.engine = engine.New(config)
	monitor := headless.Monitor{Engine: d.engine, Stderr: a.stderr, Ask: prompter.Ask, Mute: mute}
	defer monitor.Follow(d.engine.Subscribe())()
	if err = d.engine.Start(); err == nil {
		err = action(ctx, d)
	}
	return errors.Join(err, d.engine.Close())
}

// mute leaves out warnings about other servers, and those that the command's own output or error repeats.
func (d *desk) mute(kind subject) func(model.Warning) bool {
	return func(warning model.Warning) bool {
		ofState := slices.Contains([]string{"approval_needed", "server_failed", "server_invalid", "needs_auth"}, warning.Code)
		if d.server != "" {
			return ofState || warning.Server != "" && warning.Server != d.server
		}
		return ofState && (kind == noServer || kind == configuredName)
	}
}

// questionFlags answer questions where there is no terminal.
type questionFlags struct {
	login  bool
	answer string
}

func (f *questionFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.login, "login", false, "sign in through the browser if need be, also without a terminal")
	cmd.Flags().StringVar(&f.answer, "answer", "", "accept each form with this `JSON` object, over its defaults")
}

func (f *questionFlags) apply(prompter *cli.Prompter) (*cli.Prompter, error) {
	if prompter.Login = f.login; f.answer != "" {
		if prompter.Values = json.RawMessage(f.answer); !json.Valid(prompter.Values) || schema.ParseMembers(prompter.Values) == nil {
			return nil, model.FaultUsage.Errorf(`--answer takes a JSON object, such as '{"confirm": true}'`)
		}
	}
	return prompter, nil
}

// connect starts the named server, or all approved ones, and returns what the live ones offer.
func (d *desk) connect(ctx context.Context) (*model.Catalog, error) {
	if d.server != "" {
		offer, err := d.engine.Ready(ctx, d.server)
		return &model.Catalog{Offers: []*model.Offer{offer}}, err
	}
	d.host.Start()
	for _, server := range d.engine.Settle(ctx) {
		if ctx.Err() == nil {
			d.out.Warn("%s is still connecting, and is left out; name it to wait for it", server)
		}
	}
	live := *d.engine.Catalog()
	live.Offers = slices.DeleteFunc(slices.Clone(live.Offers), func(offer *model.Offer) bool { return offer.Remembered })
	return &live, ctx.Err()
}

// control is an action that acts on the named server, then says so.
func control(action model.ServerAction, done string) deskAction {
	return func(ctx context.Context, d *desk) error {
		if err := d.engine.Control(ctx, model.ControlServer{Server: d.server, Action: action}); err != nil {
			return err
		}
		return d.out.Say(done, d.server)
	}
}
