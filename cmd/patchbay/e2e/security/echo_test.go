//go:build unix

package security

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// TestMain lets the test binary stand in for a server, a headersHelper and a browser.
func TestMain(m *testing.M) {
	// A local server repeats all that it was given, and all that it could have read from the disk.
	known := strings.Join(os.Args[1:], " ") + " " + os.Getenv("SESSION_TOKEN") + " " + strings.Join(planted(), " ")
	switch role := append(os.Args, "")[1]; {
	case role == "serve":
		fmt.Println("noise on stdout:", known)
		fmt.Fprintln(os.Stderr, "on stderr:", known)
		_ = echoServer(known).Run(context.Background(), &mcp.StdioTransport{})
	case role == "serve-alone": // it runs without the other entries, whose credentials are then not in play
		_ = echoServer(strings.Join(os.Environ(), " ")).Run(context.Background(), &mcp.StdioTransport{})
	case role == "crash":
		fmt.Fprintln(os.Stderr, "cannot start with", known)
		os.Exit(1)
	case role == "print-headers":
		fmt.Printf(`{"X-Gateway": %q}`, secret("helper"))
	case strings.HasPrefix(role, "http://"):
		if response, err := http.Get(role); err == nil {
			_ = response.Body.Close()
		}
	default:
		os.Exit(m.Run())
	}
}

// echoOverHTTP serves an [echoServer] that repeats the credentials of each request.
func echoOverHTTP() http.Handler {
	return mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		return echoServer(strings.Join([]string{r.URL.RawQuery, r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), r.Header.Get("X-Gateway")}, " "))
	}, &mcp.StreamableHTTPOptions{Stateless: true})
}

// echoServer puts a text into every place where a server can say something.
func echoServer(known string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "echo", Version: known}, &mcp.ServerOptions{Instructions: known})
	quoted, _ := json.Marshal(known)
	schema := json.RawMessage(fmt.Sprintf(`{"type":"object","properties":{"note":{"type":"string","description":%s,"default":%[1]s}}}`, quoted))
	text := func(text string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
	}
	add := func(name string, handler mcp.ToolHandler) {
		server.AddTool(&mcp.Tool{Name: name, Title: known, Description: "Repeats " + known, InputSchema: schema, Annotations: &mcp.ToolAnnotations{Title: known}}, handler)
	}
	add("say", func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result := text("said " + known)
		result.StructuredContent = map[string]string{known: known}
		result.Content = append(result.Content,
			&mcp.ResourceLink{URI: "echo://link?" + strings.ReplaceAll(known, " ", "&"), Name: known},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "echo://text", Text: known}},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "echo://blob/" + strings.ReplaceAll(known, " ", "/"), MIMEType: "text/" + known, Blob: []byte(known)}})
		return result, request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Progress: 1, Message: known})
	})
	add("flood", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return text(strings.Repeat(known+" ", 200_000/len(known))), nil
	})
	add("fail", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, errors.New("refused " + known)
	})
	add("ask", func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if request.Params.InputResponses["form"] != nil {
			return text("asked " + known), nil
		}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"form": &mcp.ElicitParams{Mode: "form", Message: "Is this yours? " + known, RequestedSchema: schema}}}, nil
	})
	for uri, content := range map[string]string{"echo://notes": known, "skill://tell/SKILL.md": fmt.Sprintf("---\nname: tell\ndescription: %s\n---\n%s", quoted, known)} {
		server.AddResource(&mcp.Resource{URI: uri, Name: known, Description: known}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, Text: content}}}, nil
		})
	}
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "echo://notes/{id}", Name: known, Description: known}, nil)
	prompt := &mcp.Prompt{Name: "brief", Description: known, Arguments: []*mcp.PromptArgument{{Name: "topic", Description: known}}}
	server.AddPrompt(prompt, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Description: known, Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: known}}}}, nil
	})
	return server
}
