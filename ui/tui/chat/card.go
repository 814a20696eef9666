package chat

import (
	"encoding/json"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/markdown"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// card draws a call: its status and time, arguments, progress, result and artifacts.
func (tr *transcript) card(item *model.Item, unfolded bool) []string {
	t, call, width := tr.env.Theme, item.Call, tr.width-2
	var body []string
	if unfolded {
		body = markdown.JSON(t, call.Arguments, width)
	} else if summary := summarise(t, call.Arguments, width); summary != "" {
		body = append(body, summary)
	}
	if call.Progress != nil && call.Status == model.CallRunning {
		body = append(body, progress(t, *call.Progress, width))
	}
	if text := strings.TrimRight(call.Output.Text, "\n"); text != "" {
		bar := t.Border.Render("│ ")
		if call.Status == model.CallFailed {
			bar = t.Bad.Render("│ ")
		}
		body = append(body, kit.Hang(bar, bar, fold(t, result(t, text, width-2), unfolded))...)
	}
	for _, artifact := range call.Output.Artifacts {
		facts := t.Muted.Render("  " + safe.Line(artifact.MIMEType) + ", " + kit.Bytes(artifact.Size))
		body = append(body, kit.Clip(t.Accent.Render("◆ "+safe.Line(artifact.ID))+facts, width))
		if unfolded {
			body = append(body, t.Muted.Each(kit.Break(safe.Line(artifact.Path), width))...)
		}
		body = append(body, tr.pictures.draw(artifact, width, unfolded)...)
	}
	return append([]string{callTitle(tr.env, item, tr.width)}, kit.Hang("  ", "  ", body)...)
}

func callTitle(env *kit.Env, item *model.Item, width int) string {
	t, call := env.Theme, item.Call
	mark := t.Call(call.Status)
	aside := mark.Style.Render(mark.Word)
	switch call.Status {
	case model.CallDone:
		aside = t.Muted.Render(env.Took(call.Elapsed.Duration()))
	case model.CallFailed:
		aside += " " + t.Muted.Render(env.Took(call.Elapsed.Duration()))
	case model.CallRunning:
		aside = t.Accent.Render(env.Took(env.Now().Sub(item.Time)))
	}
	return kit.Spread(mark.Icon()+" "+t.Strong.Render(plain.Subject(call.Server, call.Tool)), aside, width)
}

// summarise puts arguments on one line, as name=value.
func summarise(t *theme.Theme, arguments json.RawMessage, width int) string {
	var pairs []string
	for _, member := range schema.ParseMembers(arguments) {
		pairs = append(pairs, safe.Line(member.Name)+"="+safe.Line(safe.Clip(string(member.Value), 2*width)))
	}
	return t.Muted.Render(kit.Clip(strings.Join(pairs, "  "), width))
}

func progress(t *theme.Theme, report model.Progress, width int) string {
	text := plain.Progress(report)
	if report.Total > 0 {
		text = kit.Bar(t, report.Progress/report.Total, min(width/3, 20)) + " " + text
	}
	return kit.Clip(text, width)
}

func result(t *theme.Theme, text string, width int) []string {
	if (text[0] == '{' || text[0] == '[') && json.Valid([]byte(text)) {
		return markdown.JSON(t, []byte(text), width)
	}
	return kit.Wrap(safe.Text(text), width)
}
