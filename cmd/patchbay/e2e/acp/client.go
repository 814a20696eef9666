// Package acp drives an ACP agent as an editor would, for tests and benchmarks.
package acp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"os/exec"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// Options are what the client can show, and how it answers.
type Options struct {
	// Choose picks the id of an option. If it is nil, every request is declined.
	// The id "" gives the outcome "cancelled".
	Choose func(context.Context, sdk.RequestPermissionRequest) sdk.PermissionOptionId
	// Elicit answers forms and URLs. If it is nil, the client supports neither.
	Elicit func(context.Context, sdk.CreateElicitationRequest) sdk.CreateElicitationResponse
	// Notices advertises notices; without them, warnings come as messages.
	Notices bool
}

// Client is an initialised connection that records all that the agent sends.
type Client struct {
	*sdk.ClientSideConnection
	editor *editor
	input  io.Closer
	// Process is nil unless [Start] made the client.
	Process *exec.Cmd
}

// Start runs a command, such as `patchbay acp`, and connects to it.
func Start(ctx context.Context, command *exec.Cmd, options Options) (*Client, error) {
	input, inErr := command.StdinPipe()
	output, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	client, err := Connect(ctx, input, output, options)
	if client.Process = command; err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return client, nil
}

// Connect initialises an agent over its input and output.
func Connect(ctx context.Context, input io.WriteCloser, output io.Reader, options Options) (*Client, error) {
	e := &editor{options: options, updates: map[sdk.SessionId][]sdk.SessionUpdate{}, requests: map[string][]string{}, changed: make(chan struct{})}
	client := &Client{ClientSideConnection: sdk.NewClientSideConnection(e, io.MultiWriter(requestLog{e}, input), io.TeeReader(output, e)), editor: e, input: input}
	client.SetLogger(slog.New(slog.DiscardHandler))
	request := sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber}
	if options.Elicit != nil {
		request.ClientCapabilities.Elicitation = &sdk.ElicitationCapabilities{Form: &sdk.ElicitationFormCapabilities{}, Url: &sdk.ElicitationUrlCapabilities{}}
	}
	if options.Notices {
		request.ClientCapabilities.Session = &sdk.ClientSessionCapabilities{Notices: &sdk.NoticeCapabilities{}}
	}
	_, err := client.Initialize(ctx, request)
	return client, err
}

// Close ends the agent's input, and waits for its output and its process to end.
func (c *Client) Close() error {
	_ = c.input.Close()
	<-c.Done()
	if c.Process == nil || c.Process.ProcessState != nil {
		return nil
	}
	return c.Process.Wait()
}

// Stdio declares a server for [Client.Open].
func Stdio(name, command string, args ...string) sdk.McpServer {
	return sdk.McpServer{Stdio: &sdk.McpServerStdio{Name: name, Command: command, Args: append([]string{}, args...), Env: []sdk.EnvVariable{}}}
}

// Open begins a session.
func (c *Client) Open(ctx context.Context, cwd string, servers ...sdk.McpServer) (sdk.SessionId, error) {
	response, err := c.NewSession(ctx, sdk.NewSessionRequest{Cwd: cwd, McpServers: append([]sdk.McpServer{}, servers...)})
	return response.SessionId, err
}

// Turn is the outcome of a prompt.
type Turn struct {
	StopReason sdk.StopReason
	// Updates came while the prompt ran.
	Updates Updates
}

// Say sends a prompt of one text, and waits for the end of its turn.
func (c *Client) Say(ctx context.Context, session sdk.SessionId, text string) (Turn, error) {
	before := len(c.Updates(session))
	response, err := c.Prompt(ctx, sdk.PromptRequest{SessionId: session, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
	return Turn{response.StopReason, c.Updates(session)[before:]}, err
}

// Updates returns those of a session so far.
func (c *Client) Updates(session sdk.SessionId) Updates {
	c.editor.mu.Lock()
	defer c.editor.mu.Unlock()
	return slices.Clip(c.editor.updates[session])
}

// Output returns every byte that the agent has written.
func (c *Client) Output() string {
	c.editor.mu.Lock()
	defer c.editor.mu.Unlock()
	return c.editor.output.String()
}

// Await blocks until the agent has written the text.
func (c *Client) Await(ctx context.Context, text string) error {
	for {
		c.editor.mu.Lock()
		found, changed := bytes.Contains(c.editor.output.Bytes(), []byte(text)), c.editor.changed
		c.editor.mu.Unlock()
		if found {
			return nil
		}
		select {
		case <-changed:
		case <-c.Done():
			if strings.Contains(c.Output(), text) {
				return nil
			}
			return errors.New("the agent ended without writing " + text)
		case <-ctx.Done():
			return errors.New("the agent did not write " + text)
		}
	}
}
