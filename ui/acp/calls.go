package acp

import (
	"encoding/base64"
	"net/url"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

// maxInlineImageBytes bounds the images of one result; the rest are links.
// Clients limit the length of a line as we do.
const maxInlineImageBytes = 4 << 20

func (s *session) showCall(event model.Event) {
	switch e := event.(type) {
	case model.Call:
		status := sdk.ToolCallStatusPending
		if e.ByHand {
			status = sdk.ToolCallStatusInProgress
		}
		s.send(sdk.SessionUpdate{ToolCall: &sdk.SessionUpdateToolCall{
			ToolCallId: sdk.ToolCallId(e.ID), Name: new(safe.Line(e.Name)), Title: title(e), Kind: kind(e), Status: status, RawInput: e.Arguments,
		}})
	case model.CallSent:
		s.send(sdk.UpdateToolCall(sdk.ToolCallId(e.ID), sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress)))
	case model.Progress:
		s.send(sdk.SessionUpdate{ToolCallUpdate: &sdk.SessionToolCallUpdate{
			ToolCallId: sdk.ToolCallId(e.ID), Status: sdk.PatchSet(sdk.ToolCallStatusInProgress),
			Content: sdk.PatchSet(textContent(prose(plain.Progress(e)))), Meta: sdk.PatchSet(meta("mcpProgress", e)),
		}})
	case model.CallEnded:
		s.endFlow(e.ID)
		status := sdk.ToolCallStatusFailed
		if e.Status == model.CallDone {
			status = sdk.ToolCallStatusCompleted
		}
		s.send(sdk.UpdateToolCall(sdk.ToolCallId(e.ID), sdk.WithUpdateStatus(status), sdk.WithUpdateContent(s.result(e.Output))))
	}
}

func title(call model.Call) string {
	return prose(plain.Subject(call.Server, call.Tool))
}

// kind is never "read" on a server's word alone, since clients approve that
// kind unasked, and patchbay may distrust the hint.
func kind(call model.Call) sdk.ToolKind {
	if call.Server == "" && call.Hints.IsReadOnly() {
		return sdk.ToolKindRead
	}
	return sdk.ToolKindOther
}

func (s *session) result(output model.Output) []sdk.ToolCallContent {
	content := []sdk.ToolCallContent{}
	if output.Text != "" {
		content = textContent(fenced(output.Text))
	}
	room := maxInlineImageBytes
	for _, artifact := range output.Artifacts {
		block := link(artifact)
		if artifact.IsImage() && artifact.Size <= room {
			if data, err := s.engine.Artifact(artifact.ID); err == nil {
				room -= artifact.Size
				block = sdk.ImageBlock(base64.StdEncoding.EncodeToString([]byte(s.masker.String(string(data)))), safe.Line(artifact.MIMEType))
			}
		}
		content = append(content, sdk.ToolContent(block))
	}
	return content
}

func link(artifact model.Artifact) sdk.ContentBlock {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(artifact.Path), "/")}
	block := sdk.ResourceLinkBlock(filepath.Base(artifact.Path), uri.String())
	block.ResourceLink.MimeType, block.ResourceLink.Size = new(safe.Line(artifact.MIMEType)), new(int64(artifact.Size))
	return block
}
