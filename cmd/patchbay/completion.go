package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/store/session"
)

// Completion starts no server: names come from the settings and from remembered definitions.

func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(patchbay completion bash)"
	for _, shell := range completion.Commands() {
		shell.Example = "  patchbay completion " + shell.Name()
	}
}

func completeWords(cmd *cobra.Command, flag string, words ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) completeRootFlags(root *cobra.Command) {
	var modes []string
	for _, mode := range model.Modes() {
		modes = append(modes, cobra.CompletionWithDesc(string(mode), mode.Summary()))
	}
	completeWords(root, "permission-mode", modes...)
	_ = root.RegisterFlagCompletionFunc("resume", a.completeSessions)
}

// offers collects completions. It leaves out a word that a shell would not take as it is.
type offers []cobra.Completion

func (o *offers) add(word, description string) {
	if safe.Command(word) == word {
		*o = append(*o, cobra.CompletionWithDesc(word, safe.Line(safe.Clip(description, 80))))
	}
}

func (a *app) completeServers(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words offers
	if s, err := a.open(place{}); err == nil {
		defer s.close()
		for _, server := range s.host.Catalog().Servers {
			if len(args) == 0 {
				words.add(server.Name, string(server.Scope))
			}
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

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
		offer := s.host.Remembered(args[0])
		switch {
		case offer == nil || strings.Contains(typed, "="):
			return nil, cobra.ShellCompDirectiveNoFileComp
		case len(args) == 1:
			return namesIn(offer, kind), cobra.ShellCompDirectiveNoFileComp
		}
		var words offers
		if tool, ok := offer.Tool(args[1]); ok && kind == model.RequestTool {
			for _, property := range schema.Parse(tool.InputSchema).Properties {
				words.add(property.Name+"=", property.Description)
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
}

func namesIn(offer *model.Offer, kind model.RequestKind) (words offers) {
	switch kind {
	case model.RequestTool:
		for _, tool := range offer.Tools {
			words.add(tool.Tool, tool.Description)
		}
	case model.RequestPrompt:
		for _, prompt := range offer.Prompts {
			words.add(prompt.Prompt, prompt.Description)
		}
	case model.RequestSkill:
		for _, skill := range offer.Skills {
			words.add(skill.Skill, skill.Description)
		}
	default:
		for _, resource := range offer.Resources {
			words.add(resource.URI, resource.Name)
		}
	}
	return words
}

func (a *app) completeSessions(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words offers
	if workspace, err := a.locate(""); err == nil {
		infos, _ := session.Store{Workspace: workspace}.List()
		for _, info := range infos {
			words.add(info.ID, info.Title)
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completePipelines(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words offers
	files, _ := a.pipelineFiles()
	for _, file := range files {
		words.add(file.Name, file.Path)
	}
	return words, cobra.ShellCompDirectiveDefault
}
