package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/patchbay-mcp/patchbay/model"
)

// caller is the conversation as one call's server can reach it.
type caller struct {
	conversation *conversation
	call         model.Call
}

func (c caller) Ask(ctx context.Context, question model.Question) model.Answer {
	question.Call = c.call.ID
	return c.conversation.Ask(ctx, question)
}

func (c caller) Report(progress model.Progress) {
	progress.ID, progress.Server, progress.Tool = c.call.ID, c.call.Server, c.call.Tool
	c.conversation.engine.show(progress)
}

// Sample sends the model the server's messages alone: no history and no tools.
func (c caller) Sample(ctx context.Context, server string, request model.Sampling) (model.Sample, error) {
	answer := c.Ask(ctx, model.Question{
		Kind: model.AskSampling, Server: server, Message: server + " asks for a completion from the model.", Sampling: &request,
	})
	if !answer.Choice.Agrees() {
		return model.Sample{}, errors.New("the user did not allow the sampling request")
	}
	if answer.Text != "" {
		return model.Sample{Model: "user", Text: answer.Text, Stop: model.StopDone}, nil
	}
	llm, err := c.conversation.Model()
	var reply model.ModelReply
	if err == nil {
		reply, err = llm.Stream(ctx, model.ModelRequest{
			Prefix: &model.Prefix{System: request.System}, Messages: request.Messages, MaxTokens: request.MaxTokens,
			Artifacts: c.conversation.session, Aside: true,
		}, func(model.Event) {})
	}
	if err != nil {
		// The cause is for the user. The server learns nothing of the model's set-up.
		c.conversation.engine.show(model.Warning{Code: "sampling_failed", Server: server, Message: fmt.Sprintf("sampling for %s failed: %v", server, err)})
		return model.Sample{}, errors.New("the host's model could not answer")
	}
	return model.Sample{Model: llm.Info().Ref, Text: reply.Message.Text, Stop: reply.Stop}, nil
}
