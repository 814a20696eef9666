package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/cli"
)

func (a *app) rootCommand() *cobra.Command {
	var prompt string
	var output outputFlags
	root := &cobra.Command{
		Use:   "patchbay",
		Short: "A terminal workbench for the Model Context Protocol",
		Long:  "patchbay hosts MCP servers, and gives their tools, resources, prompts and skills to a model or to you.",
		Example: `  patchbay demo
  patchbay mcp add files -- npx -y @modelcontextprotocol/server-filesystem .
  patchbay -m anthropic/claude-sonnet-4-5
  patchbay -p "list the largest files" --output-format json`,
		Version: version(), Args: noCommand, SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.openTrace() },
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("prompt") {
				return a.prompt(cmd.Context(), prompt, output)
			}
			if cmd.Flags().Changed("output-format") {
				return model.FaultUsage.Errorf("--output-format is for a headless run; add -p PROMPT")
			}
			return a.onScreen(cmd.Context(), place{}, opening{})
		},
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usage(cmd, err.Error()) })
	root.Flags().StringVarP(&prompt, "prompt", "p", "", "run this `prompt` without the workbench; - reads it from stdin")
	output.register(root)
	a.hostFlags(root.PersistentFlags())
	a.modelFlags(root.Flags())
	a.resumeFlags(root.Flags())
	a.completeRootFlags(root)
	root.AddCommand(a.demoCommand(), a.inspectCommand(), a.mcpCommand(), a.pipelineCommand(), a.sessionsCommand(), a.acpCommand(), a.a2aCommand())
	addCompletionCommand(root)
	return root
}

func (a *app) inspectCommand() *cobra.Command {
	var target targetFlags
	cmd := &cobra.Command{
		Use:   "inspect SERVER",
		Short: "Open the workbench on one server, at Catalog",
		Long:  "Open the workbench on one server, at Catalog.\n\n" + serverHelp,
		Example: `  patchbay inspect files
  patchbay inspect -- node build/server.js`,
		ValidArgsFunction: a.completeServers,
		RunE: func(cmd *cobra.Command, args []string) error {
			server, rest, err := target.resolve(cmd, args, true)
			if err != nil {
				return err
			}
			if len(rest) > 0 {
				return usage(cmd, "too many arguments")
			}
			return a.onScreen(cmd.Context(), server.place, opening{inspect: server.name})
		},
	}
	target.register(cmd)
	a.modelFlags(cmd.Flags())
	return cmd
}

func (a *app) onScreen(ctx context.Context, where place, opening opening) error {
	where.fullScreen = true
	s, err := a.open(where)
	if err != nil {
		return err
	}
	defer s.close()
	if _, known := s.host.Catalog().Status(opening.inspect); opening.inspect != "" && !known {
		return s.host.Ready(ctx, opening.inspect) // which words the error
	}
	if !a.hasScreen() {
		return model.FaultUsage.Errorf("the workbench needs a terminal; without one, use -p PROMPT or the mcp commands")
	}
	return a.workbench(ctx, s, opening)
}

func (a *app) hasScreen() bool { return isTerminal(a.stdin) && isTerminal(a.stdout) }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// printer adds --json to a command, and returns what will write its output.
func (a *app) printer(cmd *cobra.Command) func() cli.Printer {
	asJSON := cmd.Flags().Bool("json", false, "write JSON")
	return func() cli.Printer {
		width, _, _ := term.GetSize(int(a.stdout.Fd()))
		return cli.Printer{Out: a.stdout, Err: a.stderr, JSON: *asJSON, Width: max(width, 0)}
	}
}

func (a *app) prompter() *cli.Prompter {
	return &cli.Prompter{In: a.stdin, Err: a.stderr, Terminal: isTerminal(a.stdin) && isTerminal(a.stderr)}
}

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: noCommand, Example: commands[0].Example,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

func usage(cmd *cobra.Command, problem string) error {
	return model.FaultUsage.Errorf("%s; see `%s --help`", problem, cmd.CommandPath())
}

// between accepts so many arguments; a negative most means any number.
func between(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return usage(cmd, "usage: "+strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
}

func noArgs(cmd *cobra.Command, args []string) error { return between(0, 0)(cmd, args) }

func noCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	problem := "unknown command " + args[0]
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		problem += " (did you mean " + near[0] + "?)"
	}
	return usage(cmd, problem)
}
