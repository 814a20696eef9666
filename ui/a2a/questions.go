package a2a

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// ask queues a question. Calls may ask side by side, and a task shows one question at a time.
func (t *task) ask(question model.Question) {
	if t.questions = append(t.questions, question); len(t.questions) == 1 {
		t.askNext()
	}
}

func (t *task) askNext() {
	if len(t.questions) == 0 {
		return
	}
	question := t.questions[0]
	question.Message = safe.Text(question.Message)
	text := wording(question)
	t.bytes += 2*len(text) + len(question.Schema)
	t.move(sdk.TaskStateInputRequired, sdk.NewTextPart(text), sdk.NewDataPart(question))
	wait := t.service.config.Limits.AnswerWait
	t.patience = time.AfterFunc(wait, func() {
		_, _ = t.cancel(fmt.Sprintf("No answer came within %s. Send a new message in the same context.", wait))
	})
}

// settle drops a question, and reports whether the task waited for that one.
func (t *task) settle(id string) bool {
	i := slices.IndexFunc(t.questions, func(q model.Question) bool { return q.ID == id })
	if i >= 0 {
		t.questions = slices.Delete(t.questions, i, i+1)
	}
	if i == 0 {
		t.stopWaiting()
		t.move(sdk.TaskStateWorking)
	}
	return i == 0
}

func (t *task) stopWaiting() {
	if t.patience != nil {
		t.patience.Stop()
	}
}

// answer takes a message as the answer to the question shown. One that does not
// fit is refused, and the question stays open.
func (t *task) answer(message *sdk.Message, kept keptMessage) (stream, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case message.ContextID != "" && message.ContextID != t.info.ContextID:
		return stream{}, errorf(sdk.ErrInvalidParams, "task %s belongs to another context; leave contextId out", t.info.TaskID)
	case t.engine == nil:
		return stream{}, errorf(sdk.ErrUnsupportedOperation, "task %s has ended; send the message with only its contextId", t.info.TaskID)
	case len(t.questions) == 0:
		return stream{}, errorf(sdk.ErrUnsupportedOperation, "task %s is still working in this context; wait for it, or cancel it", t.info.TaskID)
	}
	answer, err := parseAnswer(t.questions[0], message)
	// A request that is sent again must not agree to the call that came up in between.
	isYes := t.questions[0].Kind == model.AskPermission && answer.Choice.Agrees()
	if isYes && slices.Contains(t.yeses, message.ID) {
		err = errors.New("this message has already allowed an earlier call; get the task, and answer its present question with a new messageId")
	}
	if err == nil {
		err = t.engine.Send(answer)
	}
	if err != nil {
		return stream{}, errorf(sdk.ErrInvalidParams, "%v", err)
	}
	if isYes {
		t.yeses = append(t.yeses, message.ID)
	}
	t.remember(kept)
	t.settle(answer.Question)
	events := t.snapshot()
	t.askNext()
	return events, nil
}

// wording puts a question for a caller that reads only text.
func wording(question model.Question) string {
	var text strings.Builder
	if permission := question.Permission; permission != nil {
		fmt.Fprintf(&text, "%s\nArguments: %s\nWhy patchbay asks: %s.\n", question.Message, safe.Reveal(string(permission.Call.Arguments)), permission.Basis)
		if permission.Call.Hints.IsDestructive() {
			text.WriteString("The server marks this tool as destructive.\n")
		}
		return safe.Text(text.String() + "Answer yes or no.")
	}
	fmt.Fprintf(&text, "%s asks: %s\n", question.Server, question.Message)
	for _, property := range schema.Parse(question.Schema).Properties {
		fmt.Fprintf(&text, "- %s\n", safe.Line(describe(property)))
	}
	return safe.Text(text.String() + "Answer with the values as a JSON object, or with decline or cancel.")
}

func describe(property schema.Property) string {
	facts := []string{"optional"}
	if property.Required {
		facts[0] = "required"
	}
	if property.Kind != schema.Any {
		facts = append(facts, string(property.Kind))
	}
	choices := property.Choices
	if property.Kind == schema.Array {
		choices = property.Items.Choices
	}
	var values []string
	for _, choice := range choices {
		values = append(values, string(choice.Value))
	}
	if len(values) > 0 {
		facts = append(facts, strings.Join(values, " or "))
	}
	return fmt.Sprintf("%s (%s) %s", property.Name, strings.Join(facts, ", "), property.Description)
}
