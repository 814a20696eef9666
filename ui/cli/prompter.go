package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

// Prompter answers questions from a terminal, or from flags where there is none.
type Prompter struct {
	In  io.Reader
	Err io.Writer
	// Terminal is true if a person can be asked through In and Err.
	Terminal bool
	// Login lets a sign-in open the browser without a terminal.
	Login bool
	// Values, if set, accept each form, over its defaults.
	Values json.RawMessage
	// Yes accepts each confirmation.
	Yes bool

	reading sync.Once
	lines   chan string
}

// Kinds lists the questions that it can answer. Trust is never among them.
func (p *Prompter) Kinds() []model.QuestionKind {
	return slices.DeleteFunc(model.QuestionKinds(), func(kind model.QuestionKind) bool {
		byFlag := kind == model.AskSignIn && p.Login || kind == model.AskForm && p.Values != nil || kind == model.AskConfirm && p.Yes
		return kind == model.AskTrust || !p.Terminal && !byFlag
	})
}

// Ask puts one question, until send takes an answer or ctx ends.
func (p *Prompter) Ask(ctx context.Context, q model.Question, send func(model.Answer) error) {
	for ctx.Err() == nil {
		answer, answered := p.answer(ctx, q)
		if !answered {
			return
		}
		err := send(answer)
		if model.FaultOf(err) != model.FaultUsage {
			return
		}
		fmt.Fprintln(p.Err, "warning: "+safe.Line(err.Error()))
		if q.Kind == model.AskForm && p.Values != nil {
			_ = send(model.Answer{Choice: model.ChoiceCancel}) // asking again would give the same values
			return
		}
	}
}

func (p *Prompter) answer(ctx context.Context, q model.Question) (_ model.Answer, answered bool) {
	switch {
	case q.Kind == model.AskForm && p.Values != nil:
		return model.Answer{Choice: model.ChoiceAccept, Values: p.Values}, true
	case q.Kind == model.AskConfirm && p.Yes:
		return model.Answer{Choice: model.ChoiceAccept}, true
	case q.Kind != model.AskForm && q.Kind != model.AskSignIn:
		p.forgetTypeahead(ctx)
	}
	p.introduce(q)
	switch q.Kind {
	case model.AskSignIn:
		// With no line to read, the loopback callback may still come.
		callback, ok := p.read(ctx, "Waiting for the browser. Or paste the address that it ends on: ")
		return model.Answer{Choice: model.ChoiceAccept, Text: callback}, ok
	case model.AskForm:
		return p.fill(ctx, q), true
	case model.AskSampling:
		return p.sampling(ctx), true
	case model.AskPermission:
		return p.choose(ctx, "Run it? [y/N] "), true
	case model.AskURL:
		return p.choose(ctx, "Open it in the browser? [y/N] "), true
	case model.AskURLDone:
		return p.choose(ctx, "Is it done? [y/N] "), true
	}
	return p.choose(ctx, "[y/N] "), true
}

func (p *Prompter) introduce(q model.Question) {
	if q.Server != "" {
		fmt.Fprint(p.Err, safe.Line(q.Server)+": ")
	}
	fmt.Fprintln(p.Err, safe.Text(q.Message))
	if q.URL != "" {
		fmt.Fprintln(p.Err, "  "+safe.Reveal(q.URL))
	}
	if subject := q.Permission; subject != nil {
		call := subject.Call
		fmt.Fprintf(p.Err, "%s (%s); %s\n%s\n", plain.Subject(call.Server, call.Tool), plain.Hints(call.Hints), subject.Basis, plain.JSON(call.Arguments))
		if subject.Drift != nil {
			fmt.Fprint(p.Err, plain.Diff(subject.Drift.Diff))
		}
	}
	if request := q.Sampling; request != nil {
		if request.System != "" {
			fmt.Fprintln(p.Err, "system: "+safe.Text(request.System))
		}
		for _, message := range request.Messages {
			fmt.Fprintf(p.Err, "%s: %s\n", message.Role, safe.Text(message.Text))
		}
	}
}

func (p *Prompter) choose(ctx context.Context, prompt string) model.Answer {
	line, ok := p.read(ctx, prompt)
	return model.Answer{Choice: choiceOf(line, ok)}
}

func choiceOf(line string, typed bool) model.Choice {
	switch {
	case !typed:
		return model.ChoiceCancel
	case strings.EqualFold(line, "y") || strings.EqualFold(line, "yes"):
		return model.ChoiceAccept
	}
	return model.ChoiceDecline
}

func (p *Prompter) sampling(ctx context.Context) model.Answer {
	line, ok := p.read(ctx, "y lets the model answer, t types an answer, anything else refuses: ")
	if line != "t" {
		return model.Answer{Choice: choiceOf(line, ok)}
	}
	if text, _ := p.read(ctx, "Your answer: "); text != "" {
		return model.Answer{Choice: model.ChoiceAccept, Text: text}
	}
	return model.Answer{Choice: model.ChoiceCancel}
}

// Confirm asks a question of yes or no.
func (p *Prompter) Confirm(ctx context.Context, question string) bool {
	p.forgetTypeahead(ctx)
	return p.choose(ctx, question+" [y/N] ").Choice.Agrees()
}
