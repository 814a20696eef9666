package a2a

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// parseAnswer reads a message as an answer. Only a bare yes agrees to a call:
// "yes, but only on staging" is a condition that nothing could enforce.
func parseAnswer(question model.Question, message *sdk.Message) (model.Answer, error) {
	answer := model.Answer{Question: question.ID}
	if named, ok := message.Metadata["question"].(string); ok && named != question.ID {
		return answer, fmt.Errorf("question %.80q is not open; get the task to see the one that is", named)
	}
	var text string
	for _, part := range message.Parts {
		if data := part.Data(); data != nil {
			answer.Values, _ = json.Marshal(data) // it was JSON a moment ago
		} else {
			text = strings.TrimSpace(text + "\n" + part.Text())
		}
	}
	isForm := question.Kind == model.AskForm
	if answer.Choice, answer.Text = parseChoice(text); answer.Choice != "" {
		if !isForm || !answer.Choice.Agrees() {
			answer.Values = nil
		} else if answer.Values == nil {
			answer.Values = json.RawMessage("{}")
		}
		return answer, nil
	}
	if !isForm {
		return answer, errors.New(`the task waits for a permission; answer with the text "yes" or "no", or "no, REASON"`)
	}
	if answer.Choice = model.ChoiceAccept; answer.Values != nil {
		return answer, nil
	}
	words, err := schema.Words(text)
	if err == nil && len(words) == 0 {
		err = errors.New("the message has no values")
	}
	if err == nil {
		answer.Values, err = schema.Parse(question.Schema).Arguments(words)
	}
	if err != nil {
		return answer, fmt.Errorf(`%w; the task waits for a form, so answer with a JSON object, "decline" or "cancel"`, err)
	}
	return answer, nil
}

// parseChoice reads a choice from the first word. What follows a no is its reason.
func parseChoice(text string) (_ model.Choice, reason string) {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",.:;!", r) }
	word := text
	if i := strings.IndexFunc(text, isGap); i >= 0 {
		word, reason = text[:i], strings.TrimLeftFunc(text[i:], isGap)
	}
	switch strings.ToLower(word) {
	case "yes", "y", "accept", "allow", "approve":
		if reason == "" {
			return model.ChoiceAccept, ""
		}
	case "no", "n", "decline", "deny", "reject":
		return model.ChoiceDecline, reason
	case "cancel":
		return model.ChoiceCancel, ""
	}
	return "", ""
}
