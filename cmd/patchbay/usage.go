package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
)

func usage(cmd *cobra.Command, problem string) error {
	return model.FaultUsage.Errorf("%s; see `%s --help`", problem, cmd.CommandPath())
}

func flagError(cmd *cobra.Command, err error) error {
	problem := err.Error()
	// These commands take a program, whose flags would be read as theirs.
	if strings.HasPrefix(problem, "unknown") && cmd.Flags().Lookup("env") != nil {
		problem += " (if it is a server's own, put -- before the server's command)"
	}
	return usage(cmd, problem)
}

// between accepts so many arguments; a negative most means any number. An empty
// first one, as an unset shell variable gives, names nothing.
func between(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most || slices.Index(args, "") == 0 {
			return usage(cmd, "usage: "+strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
}

func noArgs(cmd *cobra.Command, args []string) error { return between(0, 0)(cmd, args) }

// noCommand refuses a word that names none of the commands below this one.
func noCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	word, prompt := strconv.Quote(args[0]), cmd.Flags().Lookup("prompt")
	cmd.SuggestionsMinimumDistance = 2
	switch near := cmd.SuggestionsFor(args[0]); {
	case prompt != nil && prompt.Changed:
		return usage(cmd, word+" is left over: the prompt goes right after -p, in quotes, and a list of rules takes commas")
	case len(near) > 0 && args[0] != "":
		word += " (did you mean " + near[0] + "?)"
	case prompt != nil:
		word += " (to run it as a prompt, put -p before it)"
	}
	return usage(cmd, "unknown command "+word)
}

// addHelpCommand adds cobra's, which by itself takes an unknown topic for the command above it.
func addHelpCommand(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  patchbay help mcp call"
	help.Args = func(_ *cobra.Command, args []string) error {
		topic, rest, _ := root.Find(args)
		return noCommand(topic, rest)
	}
}
