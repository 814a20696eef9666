package kit

import "github.com/patchbay-mcp/patchbay/model"

// Records reach every view and dialog, after [Env.State] has folded them.
type Records []model.Record

// Activity reaches the visible view when it comes into view, and when the host
// has new frames, log lines or counts: at most twenty times a second.
type Activity struct{}

// Mouse is a click or a turn of the wheel, in the receiver's own coordinates.
type Mouse struct {
	X, Y int
	// Wheel is the lines to scroll, negative for up. It is zero for a click.
	Wheel int
}

// From returns the event as seen from the point x, y.
func (m Mouse) From(x, y int) Mouse { return Mouse{m.X - x, m.Y - y, m.Wheel} }

// Tab names a view. A Tab is also the [Target] that only shows it.
type Tab int

// The views, in the order of the header.
const (
	Chat Tab = iota
	Catalog
	Traffic
	Servers
	Tabs = 4 // how many there are
)

func (t Tab) String() string { return [Tabs]string{"Chat", "Catalog", "Traffic", "Servers"}[t] }

// Target is a place to [Shell.Jump] to.
type Target interface{ tab() Tab }

// TabOf returns the view that handles a target.
func TabOf(target Target) Tab { return target.tab() }

// Attach puts content into the composer, to go with the next message.
type Attach struct{ model.Attachment }

// Compose adds text to the composer.
type Compose struct{ Text string }

// ShowItem selects an item of the catalogue. Name is as in [model.Request].
type ShowItem struct {
	Kind         model.RequestKind
	Server, Name string
}

// ShowFrames shows the frames of a call.
type ShowFrames struct{ Call string }

// ShowServer selects a server.
type ShowServer struct{ Name string }

// AddServer opens the form for a new server.
type AddServer struct{}

// ImportServers offers the servers of the user's other hosts.
type ImportServers struct{}

func (t Tab) tab() Tab         { return t }
func (Attach) tab() Tab        { return Chat }
func (Compose) tab() Tab       { return Chat }
func (ShowItem) tab() Tab      { return Catalog }
func (ShowFrames) tab() Tab    { return Traffic }
func (ShowServer) tab() Tab    { return Servers }
func (AddServer) tab() Tab     { return Servers }
func (ImportServers) tab() Tab { return Servers }
