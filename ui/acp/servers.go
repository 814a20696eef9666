package acp

import (
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/patchbay-mcp/patchbay/model"
)

// serverSource stands where a server from a file has that file's path.
const serverSource = "ACP client"

// declarations turns the client's servers into those of the session scope.
func declarations(servers []sdk.McpServer) ([]model.Declaration, error) {
	var all []model.Declaration
	seen := map[string]bool{}
	for i, server := range servers {
		declared := declaration(server)
		if declared.ID.Name == "" || seen[declared.ID.Name] {
			return nil, invalid("mcpServers[%d] needs a name of its own", i)
		}
		seen[declared.ID.Name] = true
		declared.ID.Scope, declared.ID.Source = model.ScopeSession, serverSource
		all = append(all, declared)
	}
	return all, nil
}

func declaration(server sdk.McpServer) (d model.Declaration) {
	switch {
	case server.Stdio != nil:
		d.ID.Name = server.Stdio.Name
		d.Entry = model.Entry{Type: model.TransportStdio, Command: server.Stdio.Command, Args: server.Stdio.Args, Env: map[string]string{}}
		for _, variable := range server.Stdio.Env {
			d.Entry.Env[variable.Name] = variable.Value
		}
	case server.Http != nil:
		d.ID.Name, d.Entry = server.Http.Name, remote(model.TransportHTTP, server.Http.Url, server.Http.Headers)
	case server.Sse != nil:
		d.ID.Name, d.Entry = server.Sse.Name, remote(model.TransportSSE, server.Sse.Url, server.Sse.Headers)
	case server.Acp != nil:
		d.ID.Name = server.Acp.Name
		d.Problem = fmt.Sprintf("the transport %q is not supported; use stdio, HTTP or SSE", server.Acp.Type)
	}
	return d
}

func remote(transport model.Transport, url string, headers []sdk.HttpHeader) model.Entry {
	entry := model.Entry{Type: transport, URL: url, Headers: map[string]string{}}
	for _, header := range headers {
		entry.Headers[header.Name] = header.Value
	}
	return entry
}
