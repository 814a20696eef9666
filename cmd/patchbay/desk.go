package main

import (
	"context"
	"errors"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/session"
	"github.com/patchbay-mcp/patchbay/ui/cli"
	"github.com/patchbay-mcp/patchbay/ui/headless"
)

// desk is what an mcp command works with: a started engine whose warnings,
// progress and questions reach the terminal.
type desk struct {
	*site
	engine   *engine.Engine
	out      cli.Printer
	prompter *cli.Prompter

	verb    string
	subject subject
	// server is the one that the command names, if any; args are the arguments after it.
	server string
	args   []string
}

type deskAction func(ctx context.Context, d *desk) error

func (a *app) runAtDesk(ctx context.Context, d *desk, where place, action deskAction) (err error) {
	if d.site, err = a.open(where); err != nil {
		return err
	}
	defer d.close()
	config := d.site.engine
	config.Sessions, config.Asks = session.Store{Workspace: d.workspace, Unsaved: true}, d.prompter.Kinds()
	d.engine = engine.New(config)
	monitor := headless.Monitor{Engine: d.engine, Stderr: a.stderr, Ask: d.prompter.Ask, Mute: d.mutes}
	defer monitor.Follow(d.engine.Subscribe())()
	if err = d.engine.Start(); err == nil {
		err = action(ctx, d)
	}
	return errors.Join(err, d.engine.Close())
}

// mutes picks the warnings about other servers, and those that the command's own output or error repeats.
func (d *desk) mutes(warning model.Warning) bool {
	if d.server != "" && warning.Server != "" && warning.Server != d.server {
		return true
	}
	showsState := d.server != "" || d.subject != allServers && d.subject != optionalServer
	switch warning.Code {
	case "server_failed", "server_invalid", "needs_auth":
		return showsState
	case "approval_needed":
		// No state tells of a project's entry that waits behind another of its name.
		status, _ := d.engine.Catalog().Status(warning.Server)
		return d.subject == configuredName || showsState && status.State == model.StatePendingApproval
	case "definitions_changed":
		return d.verb == "diff" || d.verb == "accept"
	}
	return false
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
			d.out.Warn("%s is still connecting, and is left out; `patchbay mcp reconnect %s` waits for it", server, safe.Command(server))
		}
	}
	live := *d.engine.Catalog()
	live.Offers = slices.DeleteFunc(slices.Clone(live.Offers), func(offer *model.Offer) bool { return offer.Remembered })
	return &live, ctx.Err()
}

// status is that of the entry in force under the named server's name.
func (d *desk) status() model.ServerStatus {
	status, _ := d.engine.Catalog().Status(d.server)
	return status
}

// done reports a change to the named server, whose name is the format's first
// operand. As JSON, that is the server's row of mcp list.
func (d *desk) done(format string, args ...any) error {
	return cli.Done(d.out, d.status(), format, append([]any{safe.Command(d.server)}, args...)...)
}

// control is an action that acts on the named server, then says so.
func control(action model.ServerAction, done string) deskAction {
	return func(ctx context.Context, d *desk) error {
		if err := d.engine.Control(ctx, model.ControlServer{Server: d.server, Action: action}); err != nil {
			return err
		}
		return d.done(done)
	}
}
