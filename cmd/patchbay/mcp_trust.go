package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

func (a *app) trustCommands() []*cobra.Command {
	named := func(verb, short string, action deskAction) *cobra.Command {
		return a.atDesk(&cobra.Command{Use: verb + " NAME", Short: short, Args: between(1, 1), Example: "  patchbay mcp " + verb + " docs"}, configuredName, action)
	}
	return []*cobra.Command{
		a.approveCommand(), a.diffCommand(),
		named("reject", "Refuse a project server", control(model.ActReject, "Rejected %s.")),
		named("accept", "Pin a server's present definitions", accept),
		named("auth", "Sign in to a server", control(model.ActSignIn, "Signed in to %s.")),
		named("reset-auth", "Forget a server's tokens and client registration", control(model.ActSignOut, "Signed out of %s.")),
		a.atDesk(&cobra.Command{
			Use: "reset-project-choices", Short: "Forget this project's approvals and rejections", Args: noArgs,
			Example: "  patchbay mcp reset-project-choices",
		}, noServer, func(_ context.Context, d *desk) error {
			if err := d.host.ResetProjectChoices(); err != nil {
				return err
			}
			return d.out.Say("Every project server needs approval again.")
		}),
	}
}

func (a *app) approveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "approve NAME", Short: "Let a project server start", Args: between(1, 1), Example: "  patchbay mcp get docs\n  patchbay mcp approve docs"}
	sandboxed := cmd.Flags().Bool("sandboxed", false, "confine it with Landlock")
	return a.atDesk(cmd, configuredName, func(ctx context.Context, d *desk) error {
		review, err := d.host.Review(d.server)
		if err != nil {
			return err
		}
		approval := model.ControlServer{Server: d.server, Action: model.ActApprove, Digest: review.Digest}
		if *sandboxed {
			approval.Action = model.ActApproveSandboxed
		}
		if err := d.engine.Control(ctx, approval); err != nil {
			return err
		}
		return d.out.Say("%s\nApproved %s, as long as its entry stays like this.", plain.Review(review), d.server)
	})
}

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff SERVER", Short: "Show how a server's definitions differ from the pinned ones", Args: noArgs,
		Long:    "It exits 1 on a difference.\n",
		Example: "  patchbay mcp tools docs --json > tools.json\n  patchbay mcp diff docs --against tools.json",
	}
	against := cmd.Flags().String("against", "", "compare with this saved `file` of mcp tools --json")
	return a.atDesk(cmd, oneServer, func(ctx context.Context, d *desk) error {
		drift, err := d.drift(ctx, *against)
		if err != nil {
			return err
		}
		if err := d.out.Drift(drift); err != nil || drift.Diff == "" {
			return err
		}
		return errReported
	})
}

func (d *desk) drift(ctx context.Context, against string) (model.Drift, error) {
	if _, err := d.connect(ctx); err != nil {
		return model.Drift{}, err
	}
	if against == "" {
		return d.host.Drift(d.server)
	}
	saved, err := config.ReadListing(against)
	if err != nil {
		return model.Drift{}, model.FaultUsage.Errorf("--against: %w", err)
	}
	return d.host.DriftAgainst(d.server, saved)
}

func accept(ctx context.Context, d *desk) error {
	drift, err := d.drift(ctx, "")
	if err == nil {
		err = d.engine.Control(ctx, model.ControlServer{Server: d.server, Action: model.ActAccept, Digest: drift.Digest})
	}
	if err != nil {
		return err
	}
	return errors.Join(d.out.Drift(drift), d.out.Say("Pinned the present definitions of %s.", d.server))
}
