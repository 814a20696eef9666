// Package form is the one schema form: for tool and prompt arguments, elicitation
// and patchbay's own editors. Fields keep the schema's order, numbers keep their
// digits, and an optional field that is left alone is omitted.
package form

import (
	"encoding/json"
	"errors"
	"image"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// Form edits a JSON object, in fields or as raw JSON. It is a [kit.View].
type Form struct {
	// Actions, if set, are buttons that stay in view under the fields. Enter on the
	// last field runs the first.
	Actions []kit.Action
	// Intro, if set, gives inert lines that go above the fields and scroll with them.
	Intro func(width int) []string
	// Idle draws the form as it looks while another pane has the focus.
	Idle bool

	env    *kit.Env
	schema json.RawMessage
	root   *field
	focus  *field      // nil if there are no fields
	raw    *kit.Editor // nil unless the JSON is being edited as text
	// problem is what is wrong with the whole, where no field is to blame.
	problem     string
	suggestions suggestions

	page       page
	size       image.Point // as last drawn
	top        int
	reveal     bool // the next drawing scrolls to the focus
	buttons    kit.Buttons
	buttonsTop int
}

// New makes a form for an object's schema. Required fields start at their defaults.
func New(env *kit.Env, objectSchema json.RawMessage) *Form {
	f := &Form{env: env, schema: objectSchema, root: newRoot(schema.Parse(objectSchema))}
	f.root.open(0, maxOpenFields)
	f.focusOn(f.stop(0))
	f.reveal = false // it opens at its top
	return f
}

// Load replaces all that is filled in with the members of an object. [Form.Values]
// then gives the same members back, whether or not they fit the schema.
func (f *Form) Load(object json.RawMessage) {
	at := f.place()
	f.root.loadMembers(schema.ParseMembers(object))
	f.raw, f.focus = nil, nil
	f.focusOn(f.stop(at))
}

// SetSchema changes the schema, and keeps what is filled in.
func (f *Form) SetSchema(objectSchema json.RawMessage) {
	values, raw := f.root.value(), f.raw
	f.schema, f.root.Node = objectSchema, schema.Parse(objectSchema)
	f.Load(values)
	f.raw = raw
}

// Values returns the object as it stands, unchecked. It fails only on raw text that is no JSON object.
func (f *Form) Values() (json.RawMessage, error) {
	if f.raw == nil {
		return compact(f.root.value()), nil
	}
	text := strings.TrimSpace(f.raw.String())
	if text == "" {
		return json.RawMessage("{}"), nil
	}
	if problem := syntaxProblem(f.raw.String()); problem != "" {
		return nil, errors.New("this " + problem)
	}
	if text[0] != '{' {
		return nil, errors.New("this must be a JSON object, between { and }")
	}
	return compact(json.RawMessage(text)), nil
}

// Submit returns the object if it fits the schema. If not, it shows each problem
// beside its field and moves to the first.
func (f *Form) Submit() (json.RawMessage, bool) {
	if f.raw == nil {
		if first := f.markProblems(); first != nil {
			f.focusOn(first)
			return nil, false
		}
	}
	values, err := f.Values()
	if err == nil {
		err = schema.Validate(f.schema, values)
	}
	if f.Refuse(err); err != nil {
		return nil, false
	}
	return values, true
}

// Refuse shows why the values were not taken, until the next edit. Nil clears it.
func (f *Form) Refuse(err error) {
	if f.problem = ""; err != nil {
		f.problem = err.Error()
	}
}

func (f *Form) markProblems() (first *field) {
	f.page = page{}
	f.root.walk(func(each *field) {
		if each.problem = each.check(); each.problem != "" && first == nil {
			first = each
		}
	})
	return first
}

func (f *Form) toggleRaw() {
	values, err := f.Values()
	switch f.Refuse(err); {
	case err != nil:
	case f.raw != nil:
		f.Load(values)
	default:
		f.raw = &kit.Editor{}
		text := indent(values)
		f.raw.Set(text)
		end := len(strings.TrimRight(text[:len(text)-1], "\n"))
		f.raw.Replace(end, end, "") // the caret goes after the last member
		f.top = 0
	}
	f.changed()
}

// changed has the form drawn anew, with the focus in view.
func (f *Form) changed() { f.page, f.reveal = page{}, true }

// edited follows each change of a value. A problem that shows goes as soon as it is mended.
func (f *Form) edited() {
	f.problem = ""
	for each := f.focus; each != nil && f.raw == nil; each = each.parent {
		if each.problem != "" {
			each.problem = each.check()
		}
	}
	f.changed()
	f.suggest()
}
