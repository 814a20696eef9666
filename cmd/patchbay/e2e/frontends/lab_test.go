//go:build unix

package frontends_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// labFlag makes the test binary an MCP server. The next argument is a folder in which it leaves its process id.
const labFlag = "--serve-lab"

func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != labFlag {
		os.Exit(m.Run())
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "lab"}, nil)
	server.AddTool(&mcp.Tool{Name: "stamp", InputSchema: json.RawMessage(`{"type":"object"}`)}, stamp)
	err := os.WriteFile(filepath.Join(os.Args[2], strconv.Itoa(os.Getpid())), nil, 0o600)
	if err == nil {
		err = server.Run(context.Background(), &mcp.StdioTransport{})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// stamp puts its caller's tag into a form, into progress and into its result.
func stamp(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var arguments struct{ Tag string }
	if err := json.Unmarshal(request.Params.Arguments, &arguments); err != nil {
		return nil, err
	}
	answer, ok := request.Params.InputResponses["form"].(*mcp.ElicitResult)
	if !ok {
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"form": &mcp.ElicitParams{
			Mode: "form", Message: "form for " + arguments.Tag, RequestedSchema: json.RawMessage(`{"type":"object","properties":{"tag":{"type":"string"}}}`),
		}}}, nil
	}
	for step := range 3 {
		report := &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Progress: float64(step + 1), Message: "progress of " + arguments.Tag}
		if err := request.Session.NotifyProgress(ctx, report); err != nil {
			return nil, err
		}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf("%s answered %v", arguments.Tag, answer.Content["tag"])}}}, nil
}
