package form

import (
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// stops lists the fields that can have the focus, from top to bottom. A list
// has it on the row that adds an item, which is below its items.
func (f *field) stops(all []*field) []*field {
	for _, child := range f.children {
		switch {
		case child.control == listControl:
			all = append(child.stops(all), child)
		case child.control == groupControl && child.present && child.Required:
			all = child.stops(all)
		default:
			all = child.stops(append(all, child))
		}
	}
	return all
}

// place returns the index of the focus among the stops.
func (f *Form) place() int { return max(slices.Index(f.root.stops(nil), f.focus), 0) }

// stop returns the stop at an index, or the nearest to it.
func (f *Form) stop(at int) *field {
	stops := f.root.stops(nil)
	if len(stops) == 0 {
		return nil
	}
	return stops[min(max(at, 0), len(stops)-1)]
}

// focusOn moves the focus, and checks what was typed into the field that it leaves.
func (f *Form) focusOn(target *field) {
	if left := f.focus; left != nil && left != target && left.control == textControl && left.value() != nil {
		left.problem = left.check()
	}
	f.focus = target
	f.changed()
	f.suggest()
}

// Focus moves to a top-level field.
func (f *Form) Focus(name string) {
	if at := slices.IndexFunc(f.root.children, func(child *field) bool { return child.Name == name }); at >= 0 {
		f.focusOn(f.root.children[at])
	}
}

// step moves some fields on, and stops at the ends.
func (f *Form) step(by int) { f.focusOn(f.stop(f.place() + by)) }

// cycle moves to a neighbouring field, and goes round at the ends.
func (f *Form) cycle(by int) {
	if count := len(f.root.stops(nil)); count > 0 {
		f.takeSuggestion()
		f.focusOn(f.stop((f.place() + by + count) % count))
	}
}

// vertical moves through the suggestions or the rows of a text, and past them to the next field.
func (f *Form) vertical(by int) {
	f.changed()
	if f.moveSuggestion(by) {
		return
	}
	if text := f.editor(); text != nil && text.MoveRows(by) || f.raw != nil {
		return
	}
	if by < 0 && f.place() == 0 {
		f.top, f.reveal = max(f.top+by, 0), false // back into the introduction
		return
	}
	f.step(by)
}

// enter does what the focused row invites: it adds, opens, goes on, or ends the form.
func (f *Form) enter() {
	switch focus := f.focus; {
	case f.raw != nil, f.editor() != nil && focus.takesJSON() && strings.Contains(focus.text.String(), "\n"):
		f.breakLine()
	case f.takeSuggestion():
	case focus != nil && focus.control == listControl:
		f.enterInto(focus.addItem())
	case focus != nil && focus.control == groupControl && !focus.present:
		focus.open(0, maxOpenFields)
		f.enterInto(focus)
	case f.onLastField() && len(f.Actions) > 0 && f.Actions[0].Disabled == "":
		f.Actions[0].Run()
	default:
		f.step(1)
	}
}

func (f *Form) onLastField() bool { return f.stop(f.place()+1) == f.focus }

func (f *Form) enterInto(opened *field) {
	f.edited()
	if inner := opened.stops(nil); len(inner) > 0 {
		opened = inner[0]
	}
	f.focusOn(opened)
}

// clear unsets the focused field, or removes it from its list.
func (f *Form) clear() {
	at, cleared := f.place(), f.focus
	cleared.clear()
	if f.focus = cleared; cleared.isItem() {
		f.focus = f.stop(at)
	}
	f.edited()
}

// editor returns the text that has the caret, or nil.
func (f *Form) editor() *kit.Editor {
	switch {
	case f.raw != nil:
		return f.raw
	case f.focus != nil && f.focus.control == textControl:
		return &f.focus.text
	}
	return nil
}
