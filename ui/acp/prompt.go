package acp

import (
	"encoding/base64"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/patchbay-mcp/patchbay/model"
)

// submission turns a prompt into a command. A link is named to the model and never followed.
func submission(blocks []sdk.ContentBlock) (model.Submit, error) {
	var submit model.Submit
	var text strings.Builder
	for i, block := range blocks {
		if block.Text != nil {
			if i > 0 && blocks[i-1].Text != nil {
				text.WriteByte('\n')
			}
			text.WriteString(block.Text.Text)
			continue
		}
		attached, err := attachment(block)
		if err != nil {
			return submit, invalid("prompt[%d]: %w", i, err)
		}
		submit.Attachments = append(submit.Attachments, attached)
		// Editors cut a sentence where it mentions a file, so the mention keeps its place.
		if text.Len() > 0 && i+1 < len(blocks) && blocks[i+1].Text != nil {
			fmt.Fprintf(&text, "[%s]", attached.Name)
		}
	}
	submit.Text = text.String()
	if strings.HasPrefix(submit.Text, "/"+skillSign) {
		submit.Text = submit.Text[1:]
	}
	return submit, nil
}

func attachment(block sdk.ContentBlock) (model.Attachment, error) {
	switch {
	case block.Image != nil:
		return binary("image", &block.Image.MimeType, block.Image.Data)
	case block.ResourceLink != nil:
		link := block.ResourceLink
		return model.Attachment{Name: link.Uri, Text: fmt.Sprintf("A link to %s. Its content is not attached.", link.Name)}, nil
	case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
		resource := block.Resource.Resource.TextResourceContents
		return model.Attachment{Name: resource.Uri, Text: resource.Text}, nil
	case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
		resource := block.Resource.Resource.BlobResourceContents
		return binary(resource.Uri, resource.MimeType, resource.Blob)
	}
	return model.Attachment{}, model.FaultUsage.Errorf("this kind of content is not supported; send text, an image or a resource")
}

func binary(name string, mimeType *string, encoded string) (model.Attachment, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return model.Attachment{}, fmt.Errorf("the data is not base64: %w", err)
	}
	attached := model.Attachment{Name: name, Data: data}
	if mimeType != nil {
		attached.MIMEType = *mimeType
	}
	return attached, nil
}
