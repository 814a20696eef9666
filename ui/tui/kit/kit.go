// Package kit holds what the workbench's views are made of: their contract with
// the root model, the table of actions, drawing, and the common widgets.
//
// All of it runs on the update loop, and none of it is safe for concurrent use.
// Nothing here makes text inert unless it says so: pass what comes from a server,
// a model or a file through package safe before styling it.
package kit

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// View fills the screen between the header and the footer.
type View interface {
	// Keys returns every action of the view, in the order in which they claim keys.
	// It runs for each frame, and must work with nothing selected.
	Keys() []Group
	// Typing reports whether a text field has the focus. Keys that type a
	// character then skip the actions, and reach Update.
	Typing() bool
	// Update takes a [tea.KeyPressMsg] that no action claimed, a [tea.PasteMsg], a
	// [Mouse], or one of this package's messages. It does no I/O; see [Async].
	Update(msg tea.Msg)
	// Draw runs after every message, so it costs only what is visible.
	Draw(width, height int) Block
}

// Dialog lies over the view and takes all input. The root draws its frame, and
// closes it on an esc that it does not claim. Its Draw gets the most room that it
// may use inside the frame, and returns no more lines than it needs.
type Dialog interface {
	View
	Title() string
}

// Env is what every view shares. The root keeps its fields current.
type Env struct {
	Shell
	// Context ends when the workbench does.
	Context context.Context
	Engine  *engine.Engine
	// State is for reading only.
	State *model.State
	// Theme is replaced once the terminal tells its background, so read it when drawing.
	Theme *theme.Theme
	// Workspace is where patchbay runs.
	Workspace model.Workspace
	// Now is the clock, and Local turns a record's time into the one to show. Tests fix both.
	Now   func() time.Time
	Local func(time.Time) time.Time
	// Took words a measured duration. Tests fix it.
	Took func(time.Duration) string
}

// Shell is what a view may ask of the root. Each request takes effect before the
// next key is handled, so that fast typing never lands in the wrong place.
type Shell interface {
	// Note shows a success in the footer for a moment. The text is made inert.
	Note(text string)
	// Fail shows an error, made inert, until the user dismisses it. It ignores nil.
	Fail(err error)
	// Send gives the engine a command. It reports success, and shows a refusal.
	Send(command model.Command) bool
	// Copy puts text on the clipboard, and confirms with "Copied " + what.
	Copy(what, text string)
	// Edit opens text in the user's editor, as a file with this extension (".json").
	Edit(text, extension string, done func(edited string))
	// Launch opens an artifact in the system's viewer.
	Launch(artifact model.Artifact)
	// Open puts a dialog on top, and Close takes it away.
	Open(dialog Dialog)
	Close(dialog Dialog)
	// Jump shows the target's view, and passes the target to its Update.
	Jump(target Target)
	// Go runs work off the update loop, then the function that it returns, on the loop.
	Go(work func() (then func()))
	// After runs a function on the update loop once some time has passed.
	After(delay time.Duration, then func())
}

// Async runs work off the update loop, then done on it. Work must not touch a view.
func Async[T any](env *Env, work func(context.Context) (T, error), done func(T, error)) {
	env.Go(func() func() {
		value, err := work(env.Context)
		return func() { done(value, err) }
	})
}

// Try runs work off the update loop, and shows its error, or else the note.
func (e *Env) Try(note string, work func(context.Context) error) {
	e.Go(func() func() {
		if err := work(e.Context); err != nil {
			return func() { e.Fail(err) }
		}
		return func() { e.Note(note) }
	})
}
