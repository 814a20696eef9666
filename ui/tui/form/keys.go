package form

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// pageFields is how many fields a page key passes.
const pageFields = 4

// Typing implements [kit.View]. It is true on every field, so that a stray letter never acts as a command.
func (f *Form) Typing() bool { return true }

// Keys implements [kit.View]. It leaves out [Form.Actions], which belong to the form's owner.
func (f *Form) Keys() []kit.Group {
	fields := f.raw == nil && f.focus != nil
	choosing := fields && (f.focus.control == oneControl || f.focus.control == manyControl)
	const noText, noField = "this is not a text field", "no field has the focus"
	mode := "raw JSON"
	if f.raw != nil {
		mode = "fields"
	}
	return []kit.Group{
		{Title: "Choices in a form", Active: choosing, Actions: []kit.Action{
			kit.Move("right", "The next choice; space picks it", func() { f.choose(1) }),
			kit.Move("left", "The previous choice", func() { f.choose(-1) }),
		}},
		{Title: "Forms", Active: true, Actions: []kit.Action{
			kit.Move("enter", "Go on, add an item or open an object", f.enter),
			kit.Do("tab", "Go to the next field", "next field", func() { f.cycle(1) }).Unless(!fields, noField),
			kit.Move("shift+tab", "Go to the previous field", func() { f.cycle(-1) }).Unless(!fields, noField),
			kit.Move("down", "Down, through suggestions, lines and fields", func() { f.vertical(1) }),
			kit.Move("up", "Up", func() { f.vertical(-1) }),
			kit.Move("pgdown", "A page down", func() { f.turnPage(1) }),
			kit.Move("pgup", "A page up", func() { f.turnPage(-1) }),
			kit.Do("ctrl+r", "Switch between fields and raw JSON", mode, f.toggleRaw),
			kit.Do("ctrl+x", "Unset the field, or remove the item", "unset", f.clear).Unless(!fields, noField),
			kit.Do("ctrl+j shift+enter alt+enter", "Add a line to the text", "", f.breakLine).Unless(f.editor() == nil, noText),
			kit.Do("ctrl+o", "Edit the text in $EDITOR", "", f.editOutside).Unless(f.editor() == nil, noText),
		}},
	}
}

// Keys returns the actions of a form with none of them active, for a view to list while it shows no form.
func Keys() []kit.Group {
	groups := new(Form).Keys()
	for i := range groups {
		groups[i].Active = false
	}
	return groups
}

// Update implements [kit.View].
func (f *Form) Update(msg tea.Msg) {
	switch msg := msg.(type) {
	case kit.Mouse:
		f.point(msg)
	case tea.PasteMsg:
		f.edit(func(text *kit.Editor) { text.Update(msg) })
	case tea.KeyPressMsg:
		if f.editor() == nil {
			f.pressOnChoice(msg)
		} else {
			f.edit(func(text *kit.Editor) { text.Update(msg) })
		}
	}
}

// edit changes the text that has the caret.
func (f *Form) edit(change func(*kit.Editor)) {
	text := f.editor()
	if text == nil {
		return
	}
	before := text.String()
	change(text)
	if f.changed(); text.String() == before {
		return
	}
	if f.raw == nil {
		f.focus.kept = nil
	}
	f.edited()
}

func (f *Form) editsJSON() bool { return f.raw != nil || f.focus.Kind != schema.String }

func (f *Form) breakLine() {
	if f.editsJSON() {
		f.edit((*kit.Editor).BreakLine)
	} else {
		f.edit(func(text *kit.Editor) { text.Insert("\n") })
	}
}

func (f *Form) editOutside() {
	extension := ".txt"
	if f.editsJSON() {
		extension = ".json"
	}
	f.env.Edit(f.editor().String(), extension, func(edited string) {
		f.edit(func(text *kit.Editor) { text.Set(edited) })
	})
}

func (f *Form) turnPage(direction int) {
	switch {
	case f.raw != nil:
		f.raw.MoveRows(direction * max(f.buttonsTop-2, 1))
		f.changed()
	case direction < 0 && f.place() == 0:
		f.top = max(f.top-f.buttonsTop, 0)
	default:
		f.step(direction * pageFields)
	}
}

// choose moves along the choices. Where there is one answer, moving picks it.
func (f *Form) choose(by int) {
	focus := f.focus
	if focus.control == oneControl && len(focus.picked) == 0 && by > 0 {
		by = 0
	}
	focus.highlight = (focus.highlight + by + len(focus.choices)) % len(focus.choices)
	if focus.control == oneControl {
		focus.pick(focus.highlight)
	}
	f.edited()
}

func (f *Form) pressOnChoice(key tea.KeyPressMsg) {
	switch focus := f.focus; {
	case focus == nil:
	case key.String() == "space" && focus.choices == nil:
		f.enter()
	case focus.choices == nil:
	case key.String() == "space" && focus.control == oneControl:
		f.choose(1)
	case key.String() == "space":
		focus.pick(focus.highlight)
		f.edited()
	case key.String() == "backspace", key.String() == "delete":
		f.clear()
	case key.Text != "":
		f.seek(key.Text)
	}
}

// seek goes to the next choice that begins with a letter.
func (f *Form) seek(letter string) {
	focus := f.focus
	first := focus.highlight + min(len(focus.picked), 1)
	for i := range focus.choices {
		at := (first + i) % len(focus.choices)
		if strings.HasPrefix(strings.ToLower(focus.choices[at].Title), strings.ToLower(letter)) {
			focus.highlight = at
			f.choose(0)
			return
		}
	}
}

func (f *Form) point(mouse kit.Mouse) {
	switch {
	case mouse.Wheel != 0:
		f.top = max(f.top+mouse.Wheel, 0)
	case mouse.Y >= f.buttonsTop:
		f.buttons.Press(mouse.From(0, f.buttonsTop))
	case f.raw != nil:
		f.raw.Place(f.top+mouse.Y, mouse.X-gutterWidth)
	case mouse.Y >= 0:
		f.page.click(mouse.X, mouse.Y+f.top)
	}
}
