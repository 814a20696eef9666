package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/pipeline"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/store/session"
)

// Completion starts no server: names come from the settings and from remembered definitions.

func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example, completion.Args, completion.RunE = "  source <(patchbay completion bash)", noCommand, showHelp
	for _, shell := range completion.Commands() {
		shell.Example, shell.Args = "  patchbay completion "+shell.Name(), noArgs
	}
}

func completeWords(cmd *cobra.Command, flag string, words ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// offers collects completions. It leaves out a word that a shell would not take as it is.
type offers []cobra.Completion

func (o *offers) add(word, description string) {
	if safe.Command(word) == word {
		*o = append(*o, cobra.CompletionWithDesc(word, safe.Line(safe.Clip(description, 80))))
	}
}

func completeModes(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words offers
	for _, mode := range model.Modes() {
		words.add(string(mode), mode.Summary())
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeServers(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words offers
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if s, err := a.open(place{}); err == nil {
		defer s.close()
		for _, server := range s.host.Catalog().Servers {
			words.add(server.Name, string(server.Scope))
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

// completeRequest knows tools and skills, since only those are remembered.
func (a *app) completeRequest(kind model.RequestKind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return a.completeServers(cmd, args, typed)
		}
		s, err := a.open(place{})
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer s.close()
		var words offers
		switch offer := s.host.Remembered(args[0]); {
		case kind == model.RequestSkill && len(args) == 1:
			for _, skill := range offer.Skills {
				words.add(skill.Skill, skill.Description)
			}
		case kind == model.RequestTool && len(args) == 1:
			for _, tool := range offer.Tools {
				words.add(tool.Tool, tool.Description)
			}
		case kind == model.RequestTool:
			if tool, ok := offer.Tool(args[1]); ok {
				for _, property := range schema.Parse(tool.InputSchema).Properties {
					words.addKey(property.Name, property.Description, args)
				}
			}
			return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

// addKey offers the start of a key=value, unless that key has been given.
func (o *offers) addKey(key, description string, given []string) {
	if !slices.ContainsFunc(given, func(word string) bool { return strings.HasPrefix(word, key+"=") }) {
		o.add(key+"=", description)
	}
}

func (a *app) completeSessions(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words offers
	if workspace, err := a.locate(""); err == nil && len(args) == 0 {
		infos, _ := session.Store{Workspace: workspace}.List()
		for _, info := range infos {
			words.add(info.ID, info.Title)
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completePipelines(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words offers
	files, _ := a.pipelineFiles()
	for _, file := range files {
		if len(args) == 0 {
			words.add(file.Name, file.Path)
		} else if parsed, err := pipeline.Parse(file); err == nil && file.Name == args[0] {
			for _, input := range parsed.Inputs {
				words.addKey(input, "", args)
			}
			return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
	}
	return words, cobra.ShellCompDirectiveDefault
}
