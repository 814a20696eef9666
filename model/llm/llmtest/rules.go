package llmtest

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

const (
	maxChatTools   = 128
	maxChatIDBytes = 40
	maxImageBase64 = 5 << 20
	signatureStart = "llmtest-"
)

var (
	plainName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`) })
	propertyKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`) })

	errNotStreamed = errors.New("stream must be true")
)

func (r *Request) check() error {
	switch {
	case r.Model == "":
		return errors.New("model is missing")
	case r.API == model.APIChat && len(r.Tools) > maxChatTools:
		return fmt.Errorf("%d tools, and at most %d are allowed", len(r.Tools), maxChatTools)
	case len(r.Messages) == 0 || r.Messages[0].Role != model.RoleUser:
		return errors.New("the history must begin with a user message")
	case r.Last().Role == model.RoleAssistant:
		return errors.New("the history must not end with an assistant message")
	}
	seen := map[string]bool{}
	for i, tool := range r.Tools {
		if !plainName().MatchString(tool.Name) || seen[tool.Name] {
			return fmt.Errorf("tools[%d]: the name %q is illegal or not unique", i, tool.Name)
		}
		seen[tool.Name] = true
		if err := CheckSchema(tool.Schema); err != nil {
			return fmt.Errorf("tools[%d]: invalid schema for %q: %w", i, tool.Name, err)
		}
	}
	return r.checkHistory()
}

// checkHistory wants each call answered once, before anything else is said.
func (r *Request) checkHistory() error {
	var awaited []string
	seen := map[string]bool{}
	for i, message := range r.Messages {
		if message.Role == model.RoleTool {
			at := slices.Index(awaited, message.CallID)
			if at < 0 {
				return fmt.Errorf("message %d is a result for %q, which no call awaits", i, message.CallID)
			}
			awaited = slices.Delete(awaited, at, at+1)
		} else if len(awaited) > 0 {
			break
		}
		if strings.TrimSpace(message.Text) == "" && message.Calls == nil && message.Images == nil {
			return fmt.Errorf("message %d is empty", i)
		}
		for _, call := range message.Calls {
			if err := r.checkCall(call, seen); err != nil {
				return fmt.Errorf("message %d: %w", i, err)
			}
			seen[call.ID], awaited = true, append(awaited, call.ID)
		}
	}
	if len(awaited) > 0 {
		return fmt.Errorf("the call %q is not followed by its result", awaited[0])
	}
	return nil
}

func (r *Request) checkCall(call model.ModelCall, seen map[string]bool) error {
	legalID := plainName().MatchString(call.ID)
	if r.API == model.APIChat {
		legalID = call.ID != "" && len(call.ID) <= maxChatIDBytes
	}
	switch {
	case !legalID || seen[call.ID]:
		return fmt.Errorf("the call id %q is illegal or not unique", call.ID)
	case !plainName().MatchString(call.Name):
		return fmt.Errorf("the call's name %q is illegal", call.Name)
	case schema.ParseMembers([]byte(call.Arguments)) == nil:
		return fmt.Errorf("the arguments of %q are not a JSON object", call.ID)
	}
	return nil
}

func (m *Message) addText(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("a text part is empty")
	}
	m.Text += text
	return nil
}

func (m *Message) addImage(mimeType, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil || len(encoded) > maxImageBase64:
		return errors.New("an image is not base64, or is over 5 MB")
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mimeType) || http.DetectContentType(data) != mimeType:
		return fmt.Errorf("an image is not a supported %s", mimeType)
	}
	m.Images = append(m.Images, mimeType)
	return nil
}

func (m *Message) addImageURL(url string) error {
	mimeType, encoded, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	return m.addImage(mimeType, encoded)
}

// addReasoning checks the signatures that this package made. Those of a recording pass.
func (m *Message) addReasoning(modelName, text, signature string) error {
	if signature == "" || strings.HasPrefix(signature, signatureStart) && signature != sign(modelName, text) {
		return errors.New("invalid signature: the reasoning was changed, or comes from another model")
	}
	m.Reasoning += text
	return nil
}

func sign(modelName, reasoning string) string {
	return fmt.Sprintf("%s%x", signatureStart, sha256.Sum256([]byte(modelName+"\x00"+reasoning)))
}
