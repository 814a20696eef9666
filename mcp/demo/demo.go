// Package demo holds three small real MCP servers: a catalogue of infrastructure
// templates, a reviewer and a deployer. They change nothing outside their own memory.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay-mcp/patchbay/assets"
	"github.com/patchbay-mcp/patchbay/model"
)

// The names of the servers.
const (
	Catalog  = "catalog"
	Reviewer = "reviewer"
	Deployer = "deployer"
)

// Serve runs one server on stdin and stdout. Its slow tools pause for pace between reports.
func Serve(ctx context.Context, name string, pace time.Duration) error {
	var server *mcp.Server
	switch name {
	case Catalog:
		server = newCatalog()
	case Reviewer:
		server = newReviewer(pace)
	case Deployer:
		server = newDeployer(pace)
	default:
		return model.FaultUsage.Errorf("there is no demo server %q; use %s, %s or %s", name, Catalog, Reviewer, Deployer)
	}
	return server.Run(ctx, &mcp.StdioTransport{})
}

func newServer(name, instructions string) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "demo-" + name, Version: "1.0.0"},
		&mcp.ServerOptions{Instructions: instructions, CompletionHandler: completeTemplate})
}

type template struct {
	name, summary, text string

	Region    string   `yaml:"region"`
	Subnets   []string `yaml:"subnets"`
	Encrypted bool     `yaml:"encrypted"`
	FlowLogs  bool     `yaml:"flowLogs"`
	OpenPorts []int    `yaml:"openPorts"`
}

func templateNames() (names []string) {
	files, _ := fs.ReadDir(assets.Demo, "demo/templates")
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	return names
}

func loadTemplate(name string) (template, error) {
	text, err := assets.Demo.ReadFile("demo/templates/" + name + ".yaml")
	if err != nil {
		return template{}, fmt.Errorf("there is no template %q; the templates are %s", name, strings.Join(templateNames(), ", "))
	}
	summary, _, _ := strings.Cut(strings.TrimPrefix(string(text), "# "), "\n")
	t := template{name: name, summary: summary, text: string(text)}
	return t, yaml.Unmarshal(text, &t)
}

func completeTemplate(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	values := []string{}
	for _, name := range templateNames() {
		if strings.HasPrefix(name, request.Params.Argument.Value) {
			values = append(values, name)
		}
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values}}, nil
}

type templateHandler func(ctx context.Context, request *mcp.CallToolRequest, t template) (*mcp.CallToolResult, error)

// addTemplateTool adds a tool whose one argument names a template.
func addTemplateTool(server *mcp.Server, tool *mcp.Tool, handle templateHandler) {
	names, _ := json.Marshal(templateNames())
	tool.InputSchema = json.RawMessage(`{"type":"object","properties":{"name":{"type":"string","description":"The template","enum":` +
		string(names) + `}},"required":["name"]}`)
	server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var arguments struct{ Name string }
		_ = json.Unmarshal(request.Params.Arguments, &arguments) // loadTemplate reports a missing name
		t, err := loadTemplate(arguments.Name)
		if err != nil {
			return failure(err.Error()), nil
		}
		return handle(ctx, request, t)
	})
}

func readOnly() *mcp.ToolAnnotations { return &mcp.ToolAnnotations{ReadOnlyHint: true} }

func text(format string, args ...any) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}}
}

func failure(message string) *mcp.CallToolResult {
	result := text("%s", message)
	result.IsError = true
	return result
}

// work reports each stage as progress, and pauses after it.
func work(ctx context.Context, request *mcp.CallToolRequest, pace time.Duration, stages []string) error {
	for i, stage := range stages {
		if token := request.Params.GetProgressToken(); token != nil {
			report := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(i + 1), Total: float64(len(stages)), Message: stage}
			if err := request.Session.NotifyProgress(ctx, report); err != nil {
				return err
			}
		}
		select {
		case <-time.After(pace):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
