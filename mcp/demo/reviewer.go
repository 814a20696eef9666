package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay-mcp/patchbay/assets"
)

const skillURI = "skill://checklist/SKILL.md"

func newReviewer(pace time.Duration) *mcp.Server {
	server := newServer(Reviewer, "A template with errors must not be deployed.")
	addTemplateTool(server, &mcp.Tool{Name: "review", Description: "Check a template against the security rules.", Annotations: readOnly()},
		func(ctx context.Context, request *mcp.CallToolRequest, t template) (*mcp.CallToolResult, error) {
			rules := rulesFor(t)
			stages := make([]string, len(rules))
			for i, r := range rules {
				stages[i] = r.name
			}
			return report(t, rules), work(ctx, request, pace, stages)
		})
	server.AddPrompt(&mcp.Prompt{
		Name: "audit", Description: "Audit one template.",
		Arguments: []*mcp.PromptArgument{{Name: "template", Description: "The template", Required: true}},
	}, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		ask := "Review the " + request.Params.Arguments["template"] + " template, and report each finding."
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: ask}}}}, nil
	})
	server.AddResource(&mcp.Resource{URI: skillURI, Name: "checklist", MIMEType: "text/markdown"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			skill, err := assets.Demo.ReadFile("demo/SKILL.md")
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: skillURI, MIMEType: "text/markdown", Text: string(skill)}}}, err
		})
	return server
}

type rule struct {
	name, severity, fix string
	holds               bool
}

func rulesFor(t template) []rule {
	return []rule{
		{"region", "error", "set `region`", t.Region != ""},
		{"encryption", "error", "set `encrypted: true`", t.Encrypted},
		{"ssh access", "error", "close port 22", !slices.Contains(t.OpenPorts, 22)},
		{"port rules", "warning", "open only port 443", !slices.ContainsFunc(t.OpenPorts, func(port int) bool { return port != 443 })},
		{"redundancy", "warning", "add a second subnet", len(t.Subnets) > 1},
		{"flow logs", "warning", "set `flowLogs: true`", t.FlowLogs},
	}
}

func report(t template, rules []rule) *mcp.CallToolResult {
	counts, table := map[string]int{}, ""
	for _, r := range rules {
		if !r.holds {
			counts[r.severity]++
			table += fmt.Sprintf("\n| %s | %s | %s |", r.name, r.severity, r.fix)
		}
	}
	if table != "" {
		table = "\n\n| Rule | Severity | Fix |\n|---|---|---|" + table
	}
	count := func(severity string) string {
		if counts[severity] == 1 {
			return "1 " + severity
		}
		return fmt.Sprintf("%d %ss", counts[severity], severity)
	}
	return text("%s: %s, %s in %d rules.%s", t.name, count("error"), count("warning"), len(rules), table)
}
