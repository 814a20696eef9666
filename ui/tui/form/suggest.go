package form

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// Suggester offers values for a top-level text field that begin with a prefix,
// given the other members. It runs off the update loop.
type Suggester func(ctx context.Context, name, prefix string, others json.RawMessage) ([]string, error)

type suggestions struct {
	source Suggester
	asking bool
	// values answer the text of a field, and show only while that has the focus.
	field    *field
	text     string
	values   []string
	selected int // counts from one; zero leaves the caret in the text
}

// Suggest has values offered under the focused field, as the user types.
func (f *Form) Suggest(source Suggester) {
	f.suggestions = suggestions{source: source}
	f.suggest()
}

// suggest keeps one question in flight, and asks again if the text has moved on meanwhile.
func (f *Form) suggest() {
	s, focus := &f.suggestions, f.focus
	if s.selected = 0; s.source == nil || s.asking || f.raw != nil || f.editor() == nil || focus.parent != f.root {
		return
	}
	name, text, source := focus.Name, focus.text.String(), s.source
	if s.field == focus && s.text == text {
		return
	}
	others := slices.DeleteFunc(schema.ParseMembers(f.root.value()), func(m schema.Member) bool { return m.Name == name }).JSON()
	s.asking = true
	kit.Async(f.env, func(ctx context.Context) ([]string, error) {
		return source(ctx, name, text, others)
	}, func(values []string, _ error) { // a server that cannot complete has nothing to offer, which is no fault
		if slices.Contains(values, text) && len(values) == 1 {
			values = nil
		}
		before, selected := f.offered(), s.selected
		s.asking, s.field, s.text, s.values = false, focus, text, values
		f.page, f.reveal = page{}, f.reveal || len(values) > 0
		if f.suggest(); selected > 0 {
			s.selected = slices.Index(f.offered(), before[selected-1]) + 1
		}
	})
}

// offered returns the suggestions that show now. Until a newer answer comes, those of the last that still fit stay.
func (f *Form) offered() []string {
	s := f.suggestions
	switch {
	case f.raw != nil || f.focus == nil || s.field != f.focus:
		return nil
	case s.text == f.focus.text.String():
		return s.values
	}
	return slices.DeleteFunc(slices.Clone(s.values), func(value string) bool { return !strings.Contains(value, f.focus.text.String()) })
}

func (f *Form) moveSuggestion(by int) bool {
	next := f.suggestions.selected + by
	if next < 0 || next > len(f.offered()) {
		return false
	}
	f.suggestions.selected = next
	return true
}

func (f *Form) takeSuggestion() bool {
	selected, offered := f.suggestions.selected, f.offered()
	if selected == 0 || selected > len(offered) {
		return false
	}
	f.suggestions.values, f.suggestions.text = nil, offered[selected-1]
	f.edit(func(text *kit.Editor) { text.Set(offered[selected-1]) })
	return true
}
