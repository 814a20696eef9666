package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/assets"
	"github.com/patchbay-mcp/patchbay/model"
)

// Shares of the model's context window, in percent.
const (
	crowdedShare = 80 // compaction starts here
	easyShare    = 50 // moving results to artifacts is enough if it gets below this
	recentShare  = 20 // the latest messages, up to this, stay whole
	summaryShare = 60 // one summary request reads this much

	smallResultBytes = 600
	elidedHeadBytes  = 200
)

func share(info model.ModelInfo, percent int) int { return info.ContextWindow * percent / 100 }

func (a *Agent) crowded(info model.ModelInfo) bool {
	return info.ContextWindow > 0 && a.History.tokens > share(info, crowdedShare)
}

// Compact moves old results to artifacts and summarises all but the latest turn.
func (a *Agent) Compact(ctx context.Context) error {
	llm, err := a.Stage.Model()
	if err != nil {
		return err
	}
	if len(a.History.messages) == 0 {
		return errors.New("there is nothing to compact yet")
	}
	return a.compact(ctx, llm, true)
}

func (a *Agent) compact(ctx context.Context, llm model.Model, asked bool) error {
	info, messages := llm.Info(), a.History.messages
	// If the provider refused a request that seemed to fit, the window is smaller than was thought.
	if !asked && !a.crowded(info) {
		info.ContextWindow = a.History.tokens
	}
	old := recentStart(messages, share(info, recentShare), asked)
	compacted := model.Compacted{Elided: map[int]string{}, DropNative: info.BindsPrefix}
	tokens := a.History.tokens
	for i, message := range messages {
		tooLarge := tokensOf(message) > share(info, recentShare)
		if message.Role != model.RoleTool || i >= old && !tooLarge || len(message.Text) <= smallResultBytes && message.Images == nil {
			continue
		}
		artifact, err := a.Session.Save("patchbay", "compacted", "text/plain", []byte(message.Text))
		if err != nil {
			return err
		}
		compacted.Elided[i] = page(artifact.ID, message.Text, 0, elidedHeadBytes)
		tokens -= tokensOf(message) - model.EstimateTokens(len(compacted.Elided[i]))
	}
	if old > 0 && (asked || tokens > share(info, easyShare)) {
		if err := a.summarise(ctx, llm, info, messages[:old], &compacted); err != nil {
			return fmt.Errorf("compact the conversation: %w", err)
		}
	}
	if len(compacted.Elided) == 0 && compacted.Summarised == 0 {
		return nil
	}
	return a.Stage.Emit(compacted)
}

// recentStart returns where the messages that stay begin. That is never at a
// result, which must follow its call.
func recentStart(messages []*model.Message, budget int, asked bool) int {
	start := len(messages)
	for i := len(messages) - 1; i >= 0; i-- {
		budget -= tokensOf(messages[i])
		if budget < 0 && start < len(messages) {
			break
		}
		if messages[i].Role != model.RoleTool {
			start = i
		}
		if asked && messages[i].Role == model.RoleUser {
			break
		}
	}
	if asked && start == 0 {
		return len(messages)
	}
	return start
}

// summarise reads the messages in as many requests as the window needs, each
// of which begins with the summary so far.
func (a *Agent) summarise(ctx context.Context, llm model.Model, info model.ModelInfo, messages []*model.Message, into *model.Compacted) error {
	var transcript strings.Builder
	for i, message := range messages {
		text, elided := into.Elided[i]
		if !elided {
			text = message.Text
		}
		fmt.Fprintf(&transcript, "[%s] %s\n", message.Role, text)
		for _, call := range message.Calls {
			fmt.Fprintf(&transcript, "[call] %s %s\n", call.Name, call.Arguments)
		}
	}
	partBytes := max(3*share(info, summaryShare), artifactPageBytes)
	for rest := transcript.String(); rest != ""; {
		cut := wholeCharacter(rest, min(len(rest), partBytes))
		part := rest[:cut]
		if rest = rest[cut:]; into.Summary != "" {
			part = "[summary so far] " + into.Summary + "\n" + part
		}
		reply, err := llm.Stream(ctx, model.ModelRequest{
			Prefix: &model.Prefix{System: assets.SummaryPrompt}, Messages: []*model.Message{{Role: model.RoleUser, Text: part}}, Aside: true,
		}, func(model.Event) {})
		if err != nil {
			return err
		}
		if into.Summary, into.Usage = strings.TrimSpace(reply.Message.Text), into.Usage.Plus(reply.Usage); into.Summary == "" {
			return errors.New("the model wrote no summary; try again, or /clear")
		}
	}
	into.Summarised = len(messages)
	return nil
}
