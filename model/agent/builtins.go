package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

const (
	toolSearch        = "search_mcp_tools"
	toolCall          = "call_mcp_tool"
	toolReadArtifact  = "read_artifact"
	toolListResources = "list_mcp_resources"
	toolReadResource  = "read_mcp_resource"
	toolSkill         = "skill"
	toolSignIn        = "authenticate"

	searchResults = 5
)

func builtinTools() []*model.Tool {
	define := func(name, description, properties, required string) *model.Tool {
		return &model.Tool{
			Name: name, Tool: name, Description: description, Hints: model.Hints{ReadOnly: new(true)},
			InputSchema: json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":[` + required + `]}`),
		}
	}
	return []*model.Tool{
		define(toolSearch, "Find MCP tools by keywords: a server, an action, a subject. Returns the best matches with their whole definitions.",
			`"query":{"type":"string"}`, `"query"`),
		define(toolCall, "Call an MCP tool that is not in your list, by its exact name.",
			`"name":{"type":"string"},"arguments":{"type":"object","additionalProperties":true}`, `"name"`),
		define(toolReadArtifact, "Read part of a stored result. With pattern, a regular expression, list the matches and their offsets instead.",
			`"id":{"type":"string"},"offset":{"type":"integer","minimum":0,"description":"Bytes to skip"},`+
				`"limit":{"type":"integer","minimum":1,"description":"Bytes to return"},"pattern":{"type":"string"}`, `"id"`),
		define(toolListResources, "List the resources and resource templates of every MCP server, or of one.",
			`"server":{"type":"string"}`, ``),
		define(toolReadResource, "Read a resource of an MCP server.",
			`"server":{"type":"string"},"uri":{"type":"string"}`, `"server","uri"`),
		define(toolSkill, "Load a skill's instructions when the task matches it. The skills:",
			`"name":{"type":"string"}`, `"name"`),
	}
}

// IsBuiltin reports whether a name is that of a built-in tool.
func IsBuiltin(name string) bool {
	return slices.ContainsFunc(builtinTools(), func(tool *model.Tool) bool { return tool.Name == name })
}

// builtinArguments are the arguments of all the built-in tools.
type builtinArguments struct {
	Query, ID, Pattern, Server, URI, Name string
	Offset, Limit                         int
}

// builtin finds a built-in tool, whether it is on offer or not.
func (a *Agent) builtin(name string, only []string) (target, bool) {
	if strings.HasPrefix(name, names.Start) {
		return target{}, false
	}
	tools := builtinTools()
	i := slices.IndexFunc(tools, func(tool *model.Tool) bool { return tool.Name == name })
	if i < 0 {
		return target{}, false
	}
	return target{tool: tools[i], run: func(ctx context.Context, call model.Call) (model.Output, error) {
		// Models often give null for an argument that they mean to leave out.
		given := slices.DeleteFunc(schema.ParseMembers(call.Arguments), func(m schema.Member) bool { return string(m.Value) == "null" }).JSON()
		if problems := schema.Parse(tools[i].InputSchema).Check(given); len(problems) > 0 {
			return model.Output{}, problems[0]
		}
		var args builtinArguments
		if err := json.Unmarshal(given, &args); err != nil {
			return model.Output{}, err
		}
		switch name {
		case toolSearch:
			return a.search(ctx, args.Query, only), nil
		case toolReadArtifact:
			return a.readArtifact(args)
		case toolListResources:
			return a.listResources(ctx, args.Server, only)
		case toolReadResource:
			return a.readResource(ctx, call, args, only)
		case toolSkill:
			return a.loadSkill(ctx, call, args.Name, only)
		}
		return model.Output{}, errors.New("call the real tool by its name instead")
	}}, true
}

// search waits for the servers of which nothing is known, then for those of the matches.
func (a *Agent) search(ctx context.Context, query string, only []string) model.Output {
	v := a.view(only)
	behind := a.Stage.Await(ctx, func(name string) bool { return v.server(name) == nil && !v.closes(name) })
	v = a.view(only)
	hits := v.index().Search(query, searchResults)
	behind = append(behind, a.Stage.Await(ctx, func(name string) bool {
		return len(hits) == 0 || slices.ContainsFunc(hits, func(tool *model.Tool) bool { return tool.Server == name })
	})...)
	now := a.view(only)
	if slices.ContainsFunc(v.servers, func(s *serverView) bool {
		live := now.server(s.Server.Name)
		return live == nil || live.digest() != s.digest()
	}) {
		hits = now.index().Search(query, searchResults)
	}
	for _, tool := range hits {
		a.met.add(tool.Server)
	}
	text := definitions(hits)
	if len(hits) == 0 {
		text = "No tool matches. Try other words, or a server's name."
	}
	if len(behind) > 0 {
		text += "\nStill connecting: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(behind))), ", ") + "."
	}
	return model.Output{Text: text}
}

// openServer finds a server whose resources the model may read.
func (a *Agent) openServer(ctx context.Context, name string, only []string) (*serverView, error) {
	for _, status := range a.Host.Catalog().Servers {
		if status.Name != name && status.Prefix != names.Start+name {
			continue
		}
		if err := a.await(ctx, status, a.Host.Ready); err != nil {
			return nil, err
		}
		if server := a.view(only).server(status.Name); server != nil && server.open {
			return server, nil
		}
		return nil, fmt.Errorf("the resources of %s are closed to the model", name)
	}
	return nil, fmt.Errorf("there is no server %q; %s names the servers", name, toolListResources)
}

func (a *Agent) listResources(ctx context.Context, name string, only []string) (model.Output, error) {
	var servers []*serverView
	if name == "" {
		a.Stage.Await(ctx, func(string) bool { return true })
		servers = a.view(only).servers
	} else if server, err := a.openServer(ctx, name, only); err != nil {
		return model.Output{}, err
	} else {
		servers = append(servers, server)
	}
	type row struct {
		Server      string `json:"server"`
		URI         string `json:"uri,omitempty"`
		URITemplate string `json:"uriTemplate,omitempty"`
		Name        string `json:"name,omitempty"`
		MIMEType    string `json:"mimeType,omitempty"`
	}
	var rows []row
	for _, server := range servers {
		if !server.open {
			continue
		}
		for _, r := range server.Resources {
			rows = append(rows, row{Server: r.Server, URI: r.URI, Name: r.Name, MIMEType: r.MIMEType})
		}
		for _, t := range server.Templates {
			rows = append(rows, row{Server: t.Server, URITemplate: t.URITemplate, Name: t.Name, MIMEType: t.MIMEType})
		}
	}
	if len(rows) == 0 {
		return model.Output{Text: "No resources are listed."}, nil
	}
	return a.Inline(toolListResources, jsonLines(rows))
}

func (a *Agent) readResource(ctx context.Context, call model.Call, args builtinArguments, only []string) (model.Output, error) {
	server, err := a.openServer(ctx, args.Server, only)
	if err != nil {
		return model.Output{}, err
	}
	request := model.Request{Kind: model.RequestResource, Server: server.Server.Name, Name: args.URI}
	reply, err := a.Host.Invoke(ctx, request, a.Stage.Origin(call))
	return reply.Output, err
}

func (a *Agent) loadSkill(ctx context.Context, call model.Call, name string, only []string) (model.Output, error) {
	v := a.view(only)
	skill, ok := v.catalog.Skill(strings.TrimPrefix(name, "$"))
	if !ok || !slices.ContainsFunc(v.skills(), func(s model.Skill) bool { return s.Name == skill.Name }) {
		return model.Output{}, fmt.Errorf("there is no skill %q; use a name from the tool's description", name)
	}
	return a.UseSkill(ctx, skill, call)
}

// UseSkill loads a skill, and lets it allow its tools for the rest of the turn.
func (a *Agent) UseSkill(ctx context.Context, skill model.Skill, call model.Call) (model.Output, error) {
	reply, err := a.Host.Invoke(ctx, model.Request{Kind: model.RequestSkill, Server: skill.Server, Name: skill.Name}, a.Stage.Origin(call))
	if err == nil && len(skill.AllowedTools) > 0 {
		a.Stage.Allow(skill.AllowedTools)
	}
	return reply.Output, err
}

func signInName(server model.ServerStatus) string {
	return names.Items(server.Name, names.Public{Name: server.Prefix}, []string{toolSignIn})[toolSignIn].Name
}

func signInTool(server model.ServerStatus) *model.Tool {
	return &model.Tool{
		Name: signInName(server), Server: server.Name, Tool: toolSignIn, InputSchema: json.RawMessage(`{"type":"object"}`),
		Description: fmt.Sprintf("Have the user sign in to the MCP server %q. Its tools become available afterwards.", server.Name),
	}
}

func (a *Agent) signIn(ctx context.Context, call model.Call) (model.Output, error) {
	err := a.Host.Control(ctx, model.ControlServer{Server: call.Server, Action: model.ActSignIn}, a.Stage.Origin(call))
	return model.Output{Text: "The user has signed in to " + call.Server + "."}, err
}
