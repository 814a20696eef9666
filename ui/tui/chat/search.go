package chat

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// search finds text in the transcript, in any case and in folded items too.
type search struct {
	transcript *transcript
	input      kit.Input
	typing     bool
	items      []int // those that match, in order
	at         place // the present match
}

func (s *search) query() string { return strings.ToLower(s.input.String()) }
func (s *search) open() bool    { return s.typing || s.query() != "" }
func (s *search) begin()        { *s = search{transcript: s.transcript, typing: true} }
func (s *search) end()          { *s = search{transcript: s.transcript} }

func (s *search) keys(focused bool) []kit.Group {
	return []kit.Group{
		{Title: "Typing a search", Active: focused && s.typing, Actions: []kit.Action{
			kit.Do("enter", "Keep the search", "keep", func() { s.typing = false }),
		}},
		{Title: "Search", Active: focused && s.open(), Actions: []kit.Action{
			kit.Do("n up", "Go to the match above", "above", func() { s.next(-1) }),
			kit.Do("N down", "Go to the match below", "below", func() { s.next(1) }),
			kit.Do("esc", "End the search", "end search", s.end),
		}},
	}
}

func (s *search) update(msg tea.Msg) {
	if s.input.Update(msg) {
		s.at = place{item: len(s.transcript.items())}
		s.next(-1)
	}
}

func matches(item *model.Item, query string) bool {
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), query) }
	call := item.Call
	return holds(source(item)) || call != nil && (holds(plain.Subject(call.Server, call.Tool)) || holds(string(call.Arguments)))
}

// next goes to the nearest match in a direction, and wraps around.
func (s *search) next(direction int) {
	s.items = nil
	for i, item := range s.transcript.items() {
		if s.query() != "" && matches(item, s.query()) {
			s.items = append(s.items, i)
		}
	}
	if len(s.items) == 0 {
		return
	}
	i, within := slices.BinarySearch(s.items, s.at.item)
	if within && s.goToLine(s.at.item, s.at.line+direction, direction) {
		return
	}
	if within || direction < 0 {
		i += direction
	}
	item := s.items[(i+len(s.items))%len(s.items)]
	tr := s.transcript
	edge := func() int { return max(-direction*(len(tr.lines(item))-1), 0) }
	if s.goToLine(item, edge(), direction) {
		return
	}
	if tr.entry(tr.items()[item]).unfolded = true; !s.goToLine(item, edge(), direction) {
		s.at = place{item: item} // the match spans lines, or is in markup
		tr.show(s.at)
	}
}

func (s *search) goToLine(item, from, direction int) bool {
	lines := s.transcript.lines(item)
	for line := from; line >= 0 && line < len(lines); line += direction {
		if strings.Contains(strings.ToLower(kit.Strip(lines[line])), s.query()) {
			s.at = place{item, line}
			s.transcript.show(s.at)
			return true
		}
	}
	return false
}

func (s *search) draw(t *theme.Theme, width int) kit.Block {
	count := ""
	if s.query() != "" {
		count = "no match"
	}
	if i := slices.Index(s.items, s.at.item); i >= 0 {
		count = fmt.Sprintf("%d of %s", i+1, kit.Count(len(s.items), "item"))
	}
	block := s.input.Draw(t, width-3-len(count), s.typing).Indent(t.Accent.Render("/ "), "")
	block.Lines[0] = kit.Spread(block.Lines[0], t.Muted.Render(count), width)
	return block
}

// highlight marks what was found in a line, which loses its other styles.
func highlight(t *theme.Theme, line, found string) string {
	if found == "" {
		return line
	}
	text := kit.Strip(line)
	lower := strings.ToLower(text)
	if !strings.Contains(lower, found) {
		return line
	}
	if len(lower) != len(text) { // a few letters change their length with their case
		return t.Match.Render(text)
	}
	var marked strings.Builder
	for i := strings.Index(lower, found); i >= 0; i = strings.Index(lower, found) {
		end := i + len(found)
		marked.WriteString(text[:i] + t.Match.Render(text[i:end]))
		text, lower = text[end:], lower[end:]
	}
	return marked.String() + text
}
