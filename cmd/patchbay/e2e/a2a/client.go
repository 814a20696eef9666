// Package a2a drives an A2A server as another agent would, for tests and benchmarks.
package a2a

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
	"github.com/a2aproject/a2a-go/v2/a2aevent"
)

// Client is the SDK's client with a token.
type Client struct {
	*a2aclient.Client
	// HTTP sends the token with every request.
	HTTP *http.Client
}

// Dial reads a server's card and connects by one of its bindings.
func Dial(ctx context.Context, url, token string, binding sdk.TransportProtocol) (*Client, error) {
	client := &Client{HTTP: &http.Client{Transport: bearer{&http.Transport{MaxIdleConnsPerHost: 256}, token}}}
	card, err := agentcard.NewResolver(client.HTTP).Resolve(ctx, url)
	if err != nil {
		return nil, err
	}
	transport := a2aclient.WithJSONRPCTransport(client.HTTP)
	if binding == sdk.TransportProtocolHTTPJSON {
		transport = a2aclient.WithRESTTransport(client.HTTP)
	}
	client.Client, err = a2aclient.NewFromCard(ctx, card, a2aclient.WithDefaultsDisabled(), transport)
	return client, err
}

// Close closes the client's idle connections.
func (c *Client) Close() { c.HTTP.CloseIdleConnections() }

type bearer struct {
	*http.Transport
	token string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	return b.Transport.RoundTrip(request)
}

// Message is a request with one text, in a context or, with the zero value, in a new one.
func Message(in sdk.TaskInfo, text string) *sdk.SendMessageRequest {
	return &sdk.SendMessageRequest{Message: sdk.NewMessageForTask(sdk.MessageRoleUser, in, sdk.NewTextPart(text))}
}

// Run is what one stream carried.
type Run struct {
	Events []sdk.Event
	// Task is the fold of the events.
	*sdk.Task
}

// Say streams a text until its task ends or waits for input.
func (c *Client) Say(ctx context.Context, in sdk.TaskInfo, text string) (Run, error) {
	return Collect(c.SendStreamingMessage(ctx, Message(in, text)))
}

// Collect reads a stream to its end. It fails on an event that does not belong to the task.
func Collect(events iter.Seq2[sdk.Event, error]) (run Run, err error) {
	for event, err := range events {
		if err != nil {
			return run, err
		}
		run.Events = append(run.Events, event)
		if run.Task == nil {
			run.Task, _ = event.(*sdk.Task)
		} else if run.Task, err = a2aevent.ApplyShallowUpdate(run.Task, event); err != nil {
			return run, err
		}
		if run.Task == nil {
			break
		}
	}
	if run.Task == nil {
		return run, errors.New("the stream did not begin with a task")
	}
	return run, nil
}

// Reply returns the text of a task's reply.
func Reply(task *sdk.Task) string {
	var text strings.Builder
	for _, artifact := range task.Artifacts {
		for _, part := range artifact.Parts {
			text.WriteString(part.Text())
		}
	}
	return text.String()
}
