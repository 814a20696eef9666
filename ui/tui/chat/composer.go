package chat

import (
	"cmp"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// A text beyond either size becomes an attachment, which is kept exactly and costs nothing to draw.
const maxInlineLines, maxInlineBytes = 100, 10_000

// composer is where the next message is written.
type composer struct {
	env         *kit.Env
	area        kit.Area
	attachments []model.Attachment
	menu        menu

	history []string
	// recalled counts how far back the history is shown, and draft is what it displaced.
	recalled int
	draft    string
	// sent is the latest message until the conversation has it, so that a failure does not lose it.
	sent *model.Submit
	// queued are the messages sent during this turn, for taking one back.
	queued []model.Submit
}

func newComposer(env *kit.Env) composer {
	return composer{env: env, area: kit.Area{Placeholder: "Ask, or type / commands, @ resources, $ skills"}}
}

func (c *composer) empty() bool { return c.area.Value() == "" && len(c.attachments) == 0 }

func (c *composer) follow(record model.Record) {
	switch e := record.Event.(type) {
	case model.UserSaid:
		if c.sent = nil; record.Replayed {
			c.remember(e.Text)
		}
	case model.PipelineStarted:
		c.sent = nil
	case model.TurnEnded:
		if c.sent != nil && e.Ending != model.EndDone && c.empty() {
			c.restore(*c.sent)
		}
		if c.sent = nil; len(c.env.State.Queue) == 0 {
			c.queued = nil
		}
	}
}

func (c *composer) update(msg tea.Msg) {
	if paste, ok := msg.(tea.PasteMsg); ok && c.attachIfLong(paste.Content) {
		return
	}
	c.area.Update(msg)
	c.menu.refresh(c)
}

func (c *composer) attachIfLong(text string) bool {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) // terminals paste line ends as returns
	if len(text) <= maxInlineBytes && strings.Count(text, "\n") < maxInlineLines {
		return false
	}
	c.attachments = append(c.attachments, model.Attachment{Name: "long text", MIMEType: "text/plain", Text: text})
	return true
}

func (c *composer) insert(text string) {
	c.area.Editor().InsertString(text)
	c.menu.refresh(c)
}

func (c *composer) set(text string) {
	if c.attachIfLong(text) {
		text = ""
	}
	c.area.SetValue(text)
	c.menu.close()
}

func (c *composer) restore(message model.Submit) {
	c.attachments = message.Attachments
	c.set(message.Text)
}

func (c *composer) detach() { c.attachments = c.attachments[:len(c.attachments)-1] }

// take empties the composer, and returns what it held.
func (c *composer) take() model.Submit {
	message := model.Submit{Text: strings.TrimRight(c.area.Value(), " \n"), Attachments: c.attachments}
	c.remember(message.Text)
	c.restore(model.Submit{})
	return message
}

func (c *composer) remember(text string) {
	if c.recalled = 0; text != "" && (len(c.history) == 0 || c.history[len(c.history)-1] != text) {
		c.history = append(c.history, text)
	}
}

func (c *composer) earlier() {
	editor, queue := c.area.Editor(), c.env.State.Queue
	switch {
	case editor.Line() > 0 || editor.LineInfo().RowOffset > 0:
		editor.CursorUp()
	case c.empty() && len(queue) > 0:
		message := model.Submit{Text: queue[len(queue)-1]}
		if last := len(c.queued) - 1; last >= 0 {
			message, c.queued = c.queued[last], c.queued[:last]
		}
		c.env.Send(model.Unqueue{})
		c.restore(message)
	case c.recalled < len(c.history):
		if c.recalled++; c.recalled == 1 {
			c.draft = c.area.Value()
		}
		c.recall(c.history[len(c.history)-c.recalled])
	}
}

func (c *composer) later() {
	editor := c.area.Editor()
	line := editor.LineInfo()
	switch {
	case editor.Line() < editor.LineCount()-1 || line.RowOffset < line.Height-1:
		editor.CursorDown()
	case c.recalled == 1:
		c.recalled = 0
		c.recall(c.draft)
	case c.recalled > 1:
		c.recalled--
		c.recall(c.history[len(c.history)-c.recalled])
	}
}

func (c *composer) recall(text string) {
	c.area.SetValue(text)
	c.menu.close()
}

// beforeCaret returns the text up to the caret.
func (c *composer) beforeCaret() string {
	editor := c.area.Editor()
	lines := strings.Split(editor.Value(), "\n")[:editor.Line()+1]
	lines[editor.Line()] = string([]rune(lines[editor.Line()])[:editor.Column()])
	return strings.Join(lines, "\n")
}

func (c *composer) draw(width, height int, focused bool) (block kit.Block) {
	t := c.env.Theme
	var names []string
	for _, file := range c.attachments {
		names = append(names, "+ "+safe.Line(cmp.Or(file.Name, file.MIMEType))+" ("+kit.Bytes(len(file.Text)+len(file.Data))+")")
	}
	if names != nil {
		block.Add(t.Accent.Render(kit.Clip(" "+strings.Join(names, "  "), width)))
	}
	prompt := t.Muted
	if focused {
		prompt = t.Title
	}
	block.Append(c.area.Draw(t, width-3, height, focused).Indent(prompt.Render(" › "), "   "))
	return block
}
