package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/ui/cli"
)

func (a *app) requestCommands() []*cobra.Command {
	return []*cobra.Command{
		a.requestCommand(model.RequestTool, &cobra.Command{
			Use: "call SERVER TOOL [key=value… | JSON | -]", Short: "Call a tool", Args: between(1, -1),
			Long: "key=value takes its type from the tool's schema, and - reads a JSON object from stdin.\n",
			Example: `  patchbay mcp call files read_text_file path=README.md head=5
  patchbay mcp call echo '{"message": "hi"}' --json -- node build/server.js`,
		}),
		a.requestCommand(model.RequestResource, &cobra.Command{
			Use: "read SERVER URI [key=value…]", Short: "Read a resource, or a template with its variables", Args: between(1, -1),
			Example: "  patchbay mcp read docs docs://guide/install",
		}),
		a.requestCommand(model.RequestPrompt, &cobra.Command{
			Use: "prompt SERVER NAME [key=value… | JSON | -]", Short: "Get a prompt's messages", Args: between(1, -1),
			Example: "  patchbay mcp prompt docs summarise page=install",
		}),
		a.requestCommand(model.RequestSkill, &cobra.Command{
			Use: "skill SERVER NAME", Short: "Load a skill's instructions", Args: between(1, 1),
			Example: "  patchbay mcp skill docs release-notes",
		}),
	}
}

func (a *app) requestCommand(kind model.RequestKind, cmd *cobra.Command) *cobra.Command {
	// A skill is shown as the model gets it, and so with credentials masked.
	invocation := engine.Invocation{Request: model.Request{Kind: kind, Verbatim: kind != model.RequestSkill}}
	if kind == model.RequestTool {
		cmd.Flags().BoolVar(&invocation.NoValidate, "no-validate", false, "send the arguments without checking them against the schema")
		cmd.Flags().BoolVar(&invocation.Strict, "strict", false, "fail on anything that had to be repaired, and on a result that breaks the outputSchema")
	}
	cmd.ValidArgsFunction = a.completeRequest(kind)
	return a.atDesk(cmd, oneServer, func(ctx context.Context, d *desk) (err error) {
		invocation.Server, invocation.Name, invocation.Words = d.server, d.args[0], d.args[1:]
		if slices.Equal(invocation.Words, []string{"-"}) {
			if invocation.Words[0], err = a.readStdin(ctx); err != nil {
				return err
			}
		}
		reply, err := d.engine.Invoke(ctx, invocation)
		if !invocation.Verbatim {
			reply.Raw = nil
		}
		if err == nil {
			err = d.out.Reply(reply)
		}
		switch {
		case err != nil:
			return err
		case invocation.Strict && len(reply.Findings) > 0:
			_ = cli.Printer{Out: a.stderr}.Findings(reply.Findings)
			return errReported
		case reply.Output.IsError:
			return model.FaultFailed.Errorf("%s reported an error", invocation.Name)
		}
		return nil
	})
}
