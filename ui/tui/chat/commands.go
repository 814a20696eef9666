package chat

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

func (v *View) send() {
	c, state := &v.composer, v.env.State
	text := c.area.String()
	switch {
	case strings.TrimSpace(text) == "" && len(c.attachments) == 0:
	case state.Model.Problem != "" && !strings.HasPrefix(text, "/"):
		v.pickModel() // the message stays, to be sent once there is a model
	default:
		v.submit(c.take())
	}
}

// Command runs a slash command as if it were typed.
func (v *View) Command(line string) { v.submit(model.Submit{Text: line}) }

func (v *View) submit(message model.Submit) {
	c := &v.composer
	if name, rest, _ := strings.Cut(message.Text, " "); v.runOnScreen(name, strings.TrimSpace(rest)) {
		c.attachments = append(c.attachments, message.Attachments...)
		return
	}
	if v.env.State.Busy {
		c.queued = append(c.queued, message)
	} else {
		c.sent = &message
	}
	v.env.Send(message)
	v.watch()
}

// watch shows the end of the conversation, where a new turn appears.
func (v *View) watch() {
	v.env.Jump(kit.Chat)
	v.transcript.toEnd()
}

// runOnScreen runs the commands that need a screen or must not wait for the turn,
// and reports whether this was one.
func (v *View) runOnScreen(name, rest string) bool {
	switch {
	case name == "/help":
		v.root.Help()
	case name == "/quit":
		v.root.Quit()
	case name == "/export":
		v.export(rest)
	case name == "/model" && rest != "":
		v.useModel(rest)
	case name == "/mode" && rest != "":
		v.env.Send(model.SetMode{Mode: model.Mode(rest)})
	case rest != "":
		return false
	case name == "/model":
		v.pickModel()
	case name == "/mode":
		v.pickMode()
	case name == "/resume":
		v.pickConversation()
	case name == "/pipeline":
		v.pickPipeline()
	default:
		return false
	}
	return true
}

func (v *View) export(name string) {
	name = cmp.Or(strings.Trim(name, `"'`), "conversation-"+v.env.State.ID+".md")
	text := plain.Markdown(v.env.State)
	v.env.Export(name, "Saved "+name, func(file io.Writer) error {
		_, err := io.WriteString(file, text)
		return err
	})
}

func (v *View) copyAll() { v.env.Copy("the conversation", plain.Markdown(v.env.State)) }

func (v *View) copyLastReply() {
	for _, item := range slices.Backward(v.env.State.Transcript) {
		if item.Kind == model.ItemReply {
			v.env.Copy("the last reply", item.Text)
			return
		}
	}
	v.env.Note("There is no reply to copy yet")
}
