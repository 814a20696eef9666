package kit

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// List is a list of one-line rows with a selection and a filter. It draws only the rows in view.
type List[T any] struct {
	// Row draws an item in at most width cells.
	Row func(item T, width int) string
	// Filter returns the items that fit a query which is not empty, in the order to
	// show them; see [Containing]. It leaves its argument alone. Nil means no filter.
	Filter func(items []T, query string) []T
	// Same, if set, keeps the selection on its item when the items change.
	Same func(a, b T) bool
	// Follow keeps a selection that is on the last row there, as rows arrive.
	Follow bool
	// Quiet hides the selection while the list has no focus.
	Quiet bool

	all, shown      []T
	at, top         int
	height, rowsTop int // as last drawn: the rows in view, and the lines above them
	query           Input
	typing          bool
}

// Words are those of a query, in lower case.
type Words []string

// WordsOf splits a query at its spaces.
func WordsOf(query string) Words { return strings.Fields(strings.ToLower(query)) }

// AllIn reports whether a text holds every word, in any case.
func (w Words) AllIn(text string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(w, func(word string) bool { return !strings.Contains(text, word) })
}

// Containing makes a filter for the items whose text holds every word of the query, in any case.
func Containing[T any](text func(T) string) func([]T, string) []T {
	return func(items []T, query string) (kept []T) {
		words := WordsOf(query)
		for _, item := range items {
			if words.AllIn(text(item)) {
				kept = append(kept, item)
			}
		}
		return kept
	}
}

// SetItems replaces the items. The list keeps the slice.
func (l *List[T]) SetItems(items []T) {
	selected, had := l.Selected()
	atEnd := l.at >= len(l.shown)-1
	l.all, l.shown = items, items
	if query := l.Query(); query != "" && l.Filter != nil {
		l.shown = l.Filter(items, query)
	}
	switch {
	case l.Follow && atEnd:
		l.at = len(l.shown)
	case had && l.Same != nil:
		l.Select(func(item T) bool { return l.Same(item, selected) })
	}
	l.Move(0)
}

// Shown returns the items that pass the filter.
func (l *List[T]) Shown() []T { return l.shown }

// Selected returns the item under the cursor, if there is any.
func (l *List[T]) Selected() (item T, ok bool) {
	if l.at >= len(l.shown) {
		return item, false
	}
	return l.shown[l.at], true
}

// Select moves to the first shown item that matches, and reports whether there is one.
func (l *List[T]) Select(match func(T) bool) bool {
	i := slices.IndexFunc(l.shown, match)
	if i >= 0 {
		l.at = i
	}
	return i >= 0
}

// Move moves the selection by some rows, and stops at the ends.
func (l *List[T]) Move(rows int) { l.at = max(min(l.at+rows, len(l.shown)-1), 0) }

// Query returns the filter's text.
func (l *List[T]) Query() string { return strings.TrimSpace(l.query.String()) }

// SetQuery sets the filter, and ends its editing.
func (l *List[T]) SetQuery(query string) {
	l.query.Set(query)
	l.typing = false
	l.SetItems(l.all)
}

// Typing reports whether the filter has the focus.
func (l *List[T]) Typing() bool { return l.typing }

// Caption gives the filter and the count, for the title of the list's [Box].
func (l *List[T]) Caption() string {
	if l.Query() == "" {
		return fmt.Sprint(len(l.all))
	}
	return fmt.Sprintf("/%s · %d of %d", Clip(safe.Line(l.Query()), 20), len(l.shown), len(l.all))
}

// Keys returns the list's actions. Put them before the view's own, so that enter
// and esc reach a filter first.
func (l *List[T]) Keys(focused bool) []Group {
	return []Group{
		{"Typing a filter", focused && l.typing, []Action{
			Do("enter", "Keep the filter", "keep filter", func() { l.typing = false }),
		}},
		{"A filtered list", focused && (l.typing || l.Query() != ""), []Action{
			Do("esc", "Clear the filter", "clear filter", func() { l.SetQuery("") }),
		}},
		{"Lists", focused && l.Filter != nil, []Action{Do("/", "Filter as you type", "filter", func() { l.typing = true })}},
		Motions(focused, l.height, l.Move),
	}
}

// Motions returns the keys that move through a list or a text, a page of which has this height.
func Motions(active bool, page int, move func(lines int)) Group {
	const far = 1 << 30
	return Group{"Moving", active, []Action{
		Move("up k", "Up", func() { move(-1) }),
		Move("down j", "Down", func() { move(1) }),
		Move("pgup", "A page up", func() { move(-max(page-1, 1)) }),
		Move("pgdown", "A page down", func() { move(max(page-1, 1)) }),
		Move("g home", "To the start", func() { move(-far) }),
		Move("G end", "To the end, and follow it", func() { move(far) }),
	}}
}

// Update takes the filter's typing, and the mouse in the list's coordinates.
func (l *List[T]) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case Mouse:
		row := msg.Y - l.rowsTop
		if msg.Wheel != 0 {
			l.Move(msg.Wheel)
		} else if row >= 0 && row < l.height && l.top+row < len(l.shown) {
			l.at = l.top + row
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		if l.typing && l.query.Update(msg) {
			l.shown, l.at = nil, 0
			l.SetItems(l.all)
		}
	}
}

// Draw returns at most height lines: the filter while it is typed, then the rows
// in view. An empty list has no rows; see [Placeholder].
func (l *List[T]) Draw(t *theme.Theme, width, height int, focused bool) (block Block) {
	if l.typing {
		block = l.query.Draw(t, width-2, focused).Indent(t.Accent.Render("/ "), "")
	}
	l.rowsTop = len(block.Lines)
	l.height = max(height-l.rowsTop, 1)
	l.top = max(min(l.top, l.at, len(l.shown)-l.height), l.at-l.height+1, 0)
	for i := l.top; i < min(l.top+l.height, len(l.shown)); i++ {
		row := l.Row(l.shown[i], width-1)
		switch {
		case i != l.at, l.Quiet && !focused:
			block.Add(" " + row)
		case focused:
			block.Add(t.Selected.Render(t.Accent.Render("▌") + Fit(row, width-1)))
		default:
			block.Add(t.Muted.Render("▌") + row)
		}
	}
	if len(l.shown) == 0 && l.Query() != "" {
		block.Add(t.Muted.Render(" Nothing matches; try fewer letters."))
	}
	return block
}
