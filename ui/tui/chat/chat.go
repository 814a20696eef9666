// Package chat is the workbench's first view: the conversation and its composer,
// between the servers and their activity.
package chat

import (
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// Config is what Chat needs beyond the engine.
type Config struct {
	// Conversations lists the stored conversations, the latest first.
	Conversations func() ([]model.SessionInfo, error)
	// SaveModel makes a model the default.
	SaveModel func(ref string) error
	// Draft is what the composer starts with, and Hint what an empty conversation says.
	Draft, Hint string
}

// Root is what the commands /help and /quit do.
type Root struct{ Help, Quit func() }

// The panes, from left to right.
const (
	serversPane = iota
	conversationPane
	activityPane
)

// View is the Chat view.
type View struct {
	env    *kit.Env
	config Config
	root   Root

	panes kit.Panes
	// reading is true while the transcript, not the composer, has the conversation's focus.
	reading    bool
	servers    serverList
	activity   activity
	transcript transcript
	search     search
	composer   composer
	welcome    kit.List[kit.Option]
	turn       turn

	// These are as last drawn.
	transcriptHeight, welcomeTop int
	showsActivity                bool
}

// New makes the view, with the focus in the composer.
func New(env *kit.Env, config Config, root Root) *View {
	v := &View{
		env: env, config: config, root: root, panes: kit.Panes{Count: 3, Focus: conversationPane},
		transcript: newTranscript(env), composer: newComposer(env),
	}
	v.search.transcript = &v.transcript
	v.servers.init(env)
	v.activity.init(env)
	v.welcome.Row = v.welcomeRow
	v.composer.set(config.Draft)
	return v
}

// HasDraft reports whether the composer holds something of the user's that was not sent.
func (v *View) HasDraft() bool {
	return len(v.composer.attachments) > 0 || !v.composer.empty() && v.composer.area.Value() != v.config.Draft
}

// ShowsActivity reports whether the Activity pane was in view when last drawn.
func (v *View) ShowsActivity() bool { return v.showsActivity }

// Typing implements [kit.View].
func (v *View) Typing() bool { return v.composing() || v.inTranscript() && v.search.typing }

func (v *View) composing() bool    { return v.panes.Focus == conversationPane && !v.reading }
func (v *View) inTranscript() bool { return v.panes.Focus == conversationPane && v.reading }
func (v *View) compose() {
	v.panes.Focus, v.reading = conversationPane, false
	v.search.end()
}

func (v *View) read() {
	v.panes.Focus, v.reading = conversationPane, true
	v.transcript.selectInView()
}

// cycle moves the focus through the composer, the transcript, Activity and Servers.
func (v *View) cycle(step int) {
	stops := []func(){v.compose, v.read, func() { v.panes.Focus = activityPane }, func() { v.panes.Focus = serversPane }}
	at := slices.Index([]bool{v.composing(), v.inTranscript(), v.panes.Focus == activityPane, true}, true)
	stops[(at+step+len(stops))%len(stops)]()
}

// Update implements [kit.View].
func (v *View) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case kit.Records:
		v.follow(msg)
	case kit.Mouse:
		v.mouse(msg)
	case kit.Attach:
		v.composer.attachments = append(v.composer.attachments, msg.Attachment)
		v.compose()
	case kit.Compose:
		v.composer.insert(msg.Text)
		v.compose()
	case tea.KeyPressMsg, tea.PasteMsg:
		v.typed(msg)
	}
}

func (v *View) typed(msg tea.Msg) {
	key, isKey := msg.(tea.KeyPressMsg)
	switch {
	case v.composing() && isKey && key.Text == "?" && v.composer.empty():
		v.root.Help()
	case v.composing():
		v.composer.update(msg)
	case v.inTranscript() && v.search.typing:
		v.search.update(msg)
	case v.panes.Focus == serversPane:
		v.servers.Update(msg)
	}
}

func (v *View) follow(records kit.Records) {
	for _, record := range records {
		v.transcript.follow(record.Event)
		v.composer.follow(record)
		v.turn.follow(v.env, record.Event)
		switch record.Event.(type) {
		case model.ServerStatus:
			v.servers.SetItems(slices.Clone(v.env.State.Servers))
		case model.Warning:
			v.activity.unseen++
			v.activity.notices.Refresh()
		case model.CatalogChanged, model.ResourceUpdated:
			v.activity.notices.Refresh()
		}
	}
	v.transcript.pictures.loadLatest(records)
	v.welcome.SetItems(v.firstSteps())
}

func (v *View) mouse(mouse kit.Mouse) {
	switch pane, inside := v.panes.Hit(mouse); {
	case pane == serversPane:
		v.servers.Update(inside)
	case pane == activityPane:
		v.activity.notices.Update(inside)
	case mouse.Wheel != 0:
		v.transcript.scroll(mouse.Wheel)
	case inside.Y >= v.transcriptHeight:
		v.compose()
	case v.transcript.empty():
		v.clickWelcome(inside.Y)
	default:
		v.transcript.click(inside.Y, v.reading)
		v.reading = true
	}
}

// Draw implements [kit.View].
func (v *View) Draw(width, height int) kit.Block {
	return v.columns(width, height, v.panes.Focus, func(_, width int) kit.Block { return v.conversation(width, height, true, true) })
}

// DrawAsking is Draw with a question's pane under the conversation, and also
// returns where that lies. The composer stays in view while the user may be typing on.
func (v *View) DrawAsking(width, height int, pane func(width, height int) kit.Block, typingOn bool) (_ kit.Block, place image.Rectangle) {
	block := v.columns(width, height, conversationPane, func(x, width int) (column kit.Block) {
		question := pane(width, height)
		above := height - len(question.Lines)
		place = image.Rect(x, above, x+width, height)
		column = v.conversation(width, above, false, typingOn && v.HasDraft())
		column.Append(question)
		return column
	})
	return block, place
}

func (v *View) columns(width, height, focus int, centre func(x, width int) kit.Block) kit.Block {
	left, right := min(max(width/5, 24), 34), 0
	if width >= kit.WideWidth && height >= kit.WideHeight-2 {
		right = min(width/4, 48)
	}
	kept := v.panes.Focus
	v.panes.Focus = focus
	widths := v.panes.Layout(width, left, width-left-right, right)
	v.panes.Focus = kept
	v.showsActivity = widths[activityPane] > 0
	var blocks [3]kit.Block
	if w := widths[serversPane]; w > 0 {
		blocks[serversPane] = v.servers.draw(w, height, focus == serversPane)
	}
	if w := widths[conversationPane]; w > 0 {
		blocks[conversationPane] = centre(widths[serversPane], w)
	}
	if v.showsActivity {
		blocks[activityPane] = v.activity.draw(widths[activityPane], height, focus == activityPane)
	}
	return kit.Beside(blocks[:]...)
}
