package conn

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/patchbay-mcp/patchbay/model"
)

// codeRefused is the specification's code for sampling that the user rejects.
const codeRefused = -1

// sample has the conversation answer a server's request for a completion.
//
//nolint:staticcheck // sampling is deprecated in the protocol, and servers still use it
func (c *Conn) sample(ctx context.Context, audience audience, params gjson.Result) (*mcp.CreateMessageResult, error) {
	origin := audience.origin()
	switch {
	case len(params.Get("messages").Array()) == 0:
		return nil, invalidParams("the request has no messages")
	case len(params.Get("tools").Array()) > 0:
		return nil, invalidParams("patchbay does not offer tools in sampling")
	case origin.Caller == nil:
		c.warn("sampling_refused", "asked for a completion and was refused, as it asked "+audience.absence())
		return nil, &jsonrpc.Error{Code: codeRefused, Message: "there is nobody to allow the sampling request"}
	}
	request := model.Sampling{System: c.config.Masker.String(params.Get("systemPrompt").Str), MaxTokens: int(max(0, params.Get("maxTokens").Int()))}
	for _, message := range params.Get("messages").Array() {
		request.Messages = append(request.Messages, c.samplingMessage(message, origin.Artifacts))
	}
	ctx, done := audience.attend(ctx)
	defer done()
	sample, err := origin.Caller.Sample(ctx, c.name(), request)
	if err != nil {
		return nil, &jsonrpc.Error{Code: codeRefused, Message: c.mask(err).Error()}
	}
	result := &mcp.CreateMessageResult{Role: "assistant", Model: sample.Model, Content: &mcp.TextContent{Text: sample.Text}, StopReason: "endTurn"}
	switch sample.Stop {
	case model.StopLength:
		result.StopReason = "maxTokens"
	case model.StopRefusal:
		result.StopReason = "refusal"
	}
	return result, nil
}

// samplingMessage accounts for every block: text as it is, an image as an artifact, and the rest by name.
func (c *Conn) samplingMessage(raw gjson.Result, artifacts model.Artifacts) *model.Message {
	message := &model.Message{Role: model.RoleUser}
	if raw.Get("role").Str == "assistant" {
		message.Role = model.RoleAssistant
	}
	var parts []string
	for _, block := range raw.Get("content").Array() {
		kind := block.Get("type").Str
		if block.Type == gjson.String || kind == "text" {
			parts = append(parts, block.Str+block.Get("text").Str)
		} else if image, ok := c.saveImage(block, artifacts); ok {
			message.Images = append(message.Images, image)
			parts = append(parts, fmt.Sprintf("[image %s, %s, %d bytes]", image.ID, image.MIMEType, image.Size))
		} else {
			parts = append(parts, fmt.Sprintf("[a block of type %.40q was left out]", kind))
		}
	}
	message.Text = c.config.Masker.String(strings.Join(parts, "\n\n"))
	return message
}

func (c *Conn) saveImage(block gjson.Result, artifacts model.Artifacts) (model.Artifact, bool) {
	if block.Get("type").Str != "image" || artifacts == nil {
		return model.Artifact{}, false
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(block.Get("data").Str, "="))
	if err != nil {
		return model.Artifact{}, false
	}
	image, err := artifacts.Save(c.name(), "sampling", block.Get("mimeType").Str, data)
	return image, err == nil
}
