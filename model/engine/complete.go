package engine

import (
	"context"
	"strings"
	"unicode"

	"github.com/sahilm/fuzzy"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/agent"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

const maxCompletions = 50

// Completion is a way to finish the word before the cursor.
type Completion struct {
	// Text replaces that word. It ends in a space unless more of the word must follow.
	Text   string
	Detail string
}

// Complete finishes the last word of what has been typed: a /command or its
// argument, a $skill or an @resource. From is the byte offset of that word. It
// may ask a server, so keep it off a drawing loop.
func (e *Engine) Complete(ctx context.Context, typed string) (from int, _ []Completion) {
	from = len(strings.TrimRightFunc(typed, func(r rune) bool { return !unicode.IsSpace(r) }))
	word := typed[from:]
	var all []Completion
	add := func(text, detail string) { all = append(all, Completion{text, detail}) }
	catalog := e.Catalog()
	switch {
	case from == 0 && strings.HasPrefix(word, "/"):
		for _, command := range model.BuiltinCommands() {
			add("/"+command.Name+" ", command.Summary)
		}
		for prompt := range catalog.Prompts() {
			add("/"+prompt.Name+" ", prompt.Description)
		}
	case strings.HasPrefix(word, "$"):
		for _, skill := range catalog.Skills() {
			name := skill.Name
			if skill.Alias != "" && !strings.HasPrefix(word, "$mcp_") {
				name = skill.Alias
			}
			add("$"+name+" ", skill.Description)
		}
	case strings.HasPrefix(word, "@"):
		for resource := range catalog.Resources() {
			add("@"+resource.Server+":"+resource.URI+" ", resource.Name)
		}
		for template := range catalog.Templates() {
			fixed, _, _ := strings.Cut(template.URITemplate, "{")
			add("@"+template.Server+":"+fixed, template.URITemplate)
		}
	default:
		if name, given, ok := slashCommand(typed[:from]); ok {
			all = e.completeArgument(ctx, name, given, word)
		}
	}
	return from, best(word, all)
}

// Values asks a server for values of one argument of a prompt or template, given the others.
func (e *Engine) Values(ctx context.Context, request model.Request, argument, prefix string) ([]string, error) {
	request.Arguments = asStrings(request.Arguments)
	values, err := e.config.Host.Complete(ctx, request, argument, prefix)
	return values, e.maskError(err)
}

// Pipelines lists the pipelines that can be run by name.
func (e *Engine) Pipelines() ([]model.PipelineFile, error) { return e.config.Pipelines.List() }

func (e *Engine) completeArgument(ctx context.Context, command, given, word string) (all []Completion) {
	switch {
	case command == "mode" && given == "":
		for _, mode := range model.Modes() {
			all = append(all, Completion{string(mode) + " ", mode.Summary()})
		}
		return all
	case command == "pipeline" && given == "":
		files, _ := e.Pipelines()
		for _, file := range files {
			all = append(all, Completion{file.Name + " ", file.Path})
		}
		return all
	}
	server, _ := agent.ServerOf(e.Catalog(), command)
	prompt, ok := e.Catalog().Offer(server.Name).Prompt(command)
	words, err := schema.Split(given)
	if !ok || err != nil {
		return nil
	}
	inputs := schema.Parse(prompt.InputSchema)
	arguments, _ := inputs.Arguments(words)
	if name, prefix, isValue := strings.Cut(word, "="); isValue {
		request := model.Request{Kind: model.RequestPrompt, Server: server.Name, Name: prompt.Prompt, Arguments: arguments}
		values, _ := e.Values(ctx, request, name, strings.TrimLeft(prefix, `"'`))
		for _, value := range values {
			all = append(all, Completion{Text: name + "=" + quoteWord(value) + " "})
		}
		return all
	}
	for _, property := range inputs.Properties {
		if schema.ParseMembers(arguments).Get(property.Name) == nil {
			all = append(all, Completion{property.Name + "=", property.Description})
		}
	}
	return all
}

func quoteWord(value string) string {
	switch {
	case strings.Contains(value, `"`):
		return "'" + value + "'"
	case strings.ContainsAny(value, " \t'"):
		return `"` + value + `"`
	}
	return value
}

type completions []Completion

func (c completions) String(i int) string { return c[i].Text }
func (c completions) Len() int            { return len(c) }

func best(word string, all []Completion) []Completion {
	if strings.TrimLeft(word, "/$@") == "" || strings.HasSuffix(word, "=") {
		return all[:min(len(all), maxCompletions)]
	}
	var ranked []Completion
	for _, match := range fuzzy.FindFrom(word, completions(all)) {
		if ranked = append(ranked, all[match.Index]); len(ranked) == maxCompletions {
			break
		}
	}
	return ranked
}
