package chat

import (
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/markdown"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// foldLines is how many lines of a result or a long message show while it is folded.
const foldLines = 10

// render draws an item. All text starts two cells in, after the item's symbol.
func (tr *transcript) render(item *model.Item, e *entry) []string {
	t, width := tr.env.Theme, tr.width-2
	prose := func() []string { return kit.Wrap(safe.Text(strings.TrimSpace(item.Text)), width) }
	switch item.Kind {
	case model.ItemUser:
		lines := fold(t, t.Strong.Each(prose()), e.unfolded)
		for _, name := range item.Attached {
			lines = append(lines, t.Muted.Render("+ "+safe.Line(name)))
		}
		return kit.Hang(t.Title.Render("› "), "  ", lines)
	case model.ItemReply:
		if item.Streaming {
			return e.stream.Render(t, item.Text, tr.width)
		}
		e.stream = markdown.Stream{}
		return markdown.Render(t, item.Text, tr.width)
	case model.ItemReasoning:
		return reasoning(t, item, e.unfolded, width)
	case model.ItemCall:
		return tr.card(item, e.unfolded)
	case model.ItemPipeline:
		return pipelineRun(t, item, e.unfolded, width)
	case model.ItemError:
		return t.Bad.Each(kit.Hang("✗ ", "  ", prose()))
	}
	return t.Muted.Each(kit.Hang("· ", "  ", prose()))
}

func foldable(item *model.Item) bool {
	return item.Kind != model.ItemReply && item.Kind != model.ItemInfo && item.Kind != model.ItemError
}

// source is an item's text as it was written, for copying and searching.
func source(item *model.Item) string {
	switch {
	case item.Call != nil && item.Call.Output.Text != "":
		return item.Call.Output.Text
	case item.Call != nil:
		return plain.JSON(item.Call.Arguments)
	}
	parts := []string{item.Text}
	for _, step := range item.Steps {
		parts = append(parts, step.ID+": "+step.Title, step.Text)
	}
	return strings.Join(parts, "\n")
}

func fold(t *theme.Theme, lines []string, unfolded bool) []string {
	if unfolded || len(lines) <= foldLines {
		return lines
	}
	return append(lines[:foldLines:foldLines], t.Muted.Render("… "+kit.Count(len(lines)-foldLines, "more line")))
}

// reasoning folds to one line: its latest words while it grows, and then its first.
func reasoning(t *theme.Theme, item *model.Item, unfolded bool, width int) []string {
	text := strings.TrimSpace(item.Text)
	if unfolded {
		lines := kit.Hang("  ", "  ", t.Emphasis.Each(kit.Wrap(safe.Text(text), width)))
		return t.Muted.Each(append([]string{"▾ Reasoning"}, lines...))
	}
	const label = "▸ Reasoning  "
	room := width + 2 - kit.Width(label)
	if item.Streaming {
		lines := kit.Wrap(safe.Text(text[strings.LastIndexByte(text, '\n')+1:]), room)
		text = lines[len(lines)-1]
	}
	return []string{t.Muted.Render(label + t.Emphasis.Render(kit.Clip(safe.Line(safe.Clip(text, 2*room)), room)))}
}
