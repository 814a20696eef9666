package plain

import (
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// Markdown writes out the whole of a conversation.
func Markdown(state *model.State) string {
	var doc strings.Builder
	fmt.Fprintf(&doc, "# Conversation %s\n", state.ID)
	for _, item := range state.Transcript {
		text := strings.TrimSpace(safe.Text(item.Text))
		switch item.Kind {
		case model.ItemUser:
			fmt.Fprintf(&doc, "\n## You\n\n%s\n", text)
			for _, name := range item.Attached {
				fmt.Fprintf(&doc, "\nAttached: %s\n", safe.Line(name))
			}
		case model.ItemReply:
			fmt.Fprintf(&doc, "\n## Assistant\n\n%s\n", text)
		case model.ItemReasoning:
			fmt.Fprintf(&doc, "\n### Reasoning\n\n%s\n", text)
		case model.ItemCall:
			doc.WriteString(call(item.Call))
		case model.ItemPipeline:
			fmt.Fprintf(&doc, "\n## Pipeline %s\n\n", text)
			for _, step := range item.Steps {
				fmt.Fprintf(&doc, "%d. %s: %s\n", step.Index+1, safe.Line(step.ID), step.Status)
			}
		default:
			fmt.Fprintf(&doc, "\n> %s\n", safe.Line(text))
		}
	}
	return doc.String()
}

// StoredStatus words the status of a call in a stored conversation, where one that still runs has no known outcome.
func StoredStatus(status model.CallStatus) string {
	if status == model.CallUnknown || status == model.CallRunning {
		return "outcome unknown"
	}
	return string(status)
}

func call(c *model.CallView) string {
	text := fmt.Sprintf("\n### %s (%s, %d ms)\n", Subject(c.Server, c.Tool), StoredStatus(c.Status), c.Elapsed) + Fenced("json", JSON(c.Arguments))
	if c.Output.Text != "" {
		text += Fenced("text", safe.Text(c.Output.Text))
	}
	for _, artifact := range c.Output.Artifacts {
		text += fmt.Sprintf("\nArtifact %s: %s\n", artifact.ID, safe.Line(artifact.Path))
	}
	return text
}

// Fenced makes a Markdown code block. Its fence is longer than any run of backticks in the text, which so stays text.
func Fenced(language, text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return "\n" + fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}
