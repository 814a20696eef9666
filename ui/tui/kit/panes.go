package kit

// The sizes at which layouts change.
const (
	// SplitWidth is the least width at which panes show side by side.
	SplitWidth = 80
	// WideWidth and WideHeight are the least size that has room for a pane of details.
	WideWidth  = 120
	WideHeight = 30
)

// Panes keeps the focus and the zoom of a view's columns.
type Panes struct {
	// Count is how many there are, and Focus the one that takes keys.
	Count, Focus int
	Zoomed       bool

	widths []int
}

// Layout takes the widths that the panes want, which add up to width, and returns
// those to draw them at; zero hides one. The focused pane gets it all when it is
// zoomed, when the screen is narrow, and when it wanted none.
func (p *Panes) Layout(width int, wanted ...int) []int {
	if p.Zoomed || width < SplitWidth || wanted[p.Focus] == 0 {
		wanted = make([]int, len(wanted))
		wanted[p.Focus] = width
	}
	p.widths = wanted
	return wanted
}

// Hit finds the pane under the mouse, gives it the focus on a click, and returns
// the event in the coordinates of the content of its [Box].
func (p *Panes) Hit(mouse Mouse) (pane int, inside Mouse) {
	for i, width := range p.widths {
		if pane = i; mouse.X < width {
			break
		}
		mouse.X -= width
	}
	if mouse.Wheel == 0 {
		p.Focus = pane
	}
	return pane, mouse.From(BoxWidth/2, BoxHeight/2)
}

// Keys returns the actions that cycle and zoom the panes.
func (p *Panes) Keys() Group {
	return Group{Title: "Panes", Active: true, Actions: []Action{
		Do("tab", "Go to the next pane", "next pane", func() { p.Focus = (p.Focus + 1) % p.Count }),
		Move("shift+tab", "Go to the previous pane", func() { p.Focus = (p.Focus + p.Count - 1) % p.Count }),
		Do("+", "Zoom the pane, or restore it", "", func() { p.Zoomed = !p.Zoomed }),
	}}
}
