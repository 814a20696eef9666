package form

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// control is the way in which a field is filled in.
type control int

const (
	textControl  control = iota // typed, and read as the schema's kind
	oneControl                  // one of some choices; a boolean is yes or no
	manyControl                 // any of some choices
	groupControl                // an object, with a field for each property
	listControl                 // an array, with a field for each item
)

// Required objects open by themselves only this far, because a schema may refer to itself.
const (
	maxOpenDepth  = 3
	maxOpenFields = 200
)

// field is one value of the form. Fields are made as they are opened, so a
// recursive schema costs only what the user unfolds.
type field struct {
	schema.Property
	parent  *field
	control control

	// kept is a value that was loaded and has not been edited since. It goes out
	// as it came in, whatever its control could express.
	kept json.RawMessage
	text kit.Editor

	choices   []schema.Choice
	picked    []int // indexes into choices, in the order of picking
	highlight int

	// present makes a group or a list part of the value even while it is empty.
	present  bool
	children []*field

	problem string
}

func newField(property schema.Property, parent *field) *field {
	f := &field{Property: property, parent: parent}
	switch node := property.Node; {
	case len(node.Choices) > 0:
		f.control, f.choices = oneControl, node.Choices
	case node.Kind == schema.Boolean:
		f.control = oneControl
		f.choices = []schema.Choice{{Value: json.RawMessage("true"), Title: "yes"}, {Value: json.RawMessage("false"), Title: "no"}}
	case node.Kind == schema.Array && len(node.Items.Choices) > 0:
		f.control, f.choices = manyControl, node.Items.Choices
	case node.Kind == schema.Array:
		f.control = listControl
	case node.Kind == schema.Object && len(node.Properties) > 0:
		f.control = groupControl
	}
	return f
}

// newRoot makes the group that holds a whole form, with nothing filled in.
func newRoot(node *schema.Node) *field {
	return &field{Property: schema.Property{Required: true, Node: node}, control: groupControl}
}

// begin readies a new field for typing. It returns how much is left of the budget of fields.
func (f *field) begin(depth, budget int) int {
	switch {
	case f.Default != nil && f.parent != nil:
		f.load(f.Default)
	case f.control == listControl, f.control == manyControl:
		f.present = true
	case f.control == groupControl && depth <= maxOpenDepth && budget > 0:
		return f.open(depth, budget)
	}
	return budget
}

// open gives a group its fields. The optional ones stay unset, and so are omitted.
func (f *field) open(depth, budget int) int {
	f.present, f.children = true, nil
	budget -= len(f.Properties)
	for _, property := range f.Properties {
		child := newField(property, f)
		if f.children = append(f.children, child); property.Required {
			budget = child.begin(depth+1, budget)
		}
	}
	return budget
}

// addItem appends an empty item to a list.
func (f *field) addItem() *field {
	item := newField(schema.Property{Node: f.Items}, f)
	item.begin(0, maxOpenFields)
	f.children = append(f.children, item)
	return item
}

// clear unsets the field, or takes it out of its list.
func (f *field) clear() {
	if f.isItem() {
		list := f.parent
		list.children = slices.DeleteFunc(list.children, func(item *field) bool { return item == f })
		list.present = list.Required
		return
	}
	*f = *newField(f.Property, f.parent)
	f.present = f.Required && (f.control == listControl || f.control == manyControl)
}

// pick chooses a choice, or unchooses it where there may be several.
func (f *field) pick(choice int) {
	f.kept, f.highlight, f.present = nil, choice, f.Required
	switch at := slices.Index(f.picked, choice); {
	case f.control == oneControl:
		f.picked = []int{choice}
	case at >= 0:
		f.picked = slices.Delete(f.picked, at, at+1)
	default:
		f.picked = append(f.picked, choice)
	}
}

func (f *field) isItem() bool { return f.parent != nil && f.parent.control == listControl }

// takesJSON reports whether the field's text is a JSON object or array.
func (f *field) takesJSON() bool { return f.Kind == schema.Object || f.Kind == schema.Array }

// label names the field: by its title, its name, or its place in a list.
func (f *field) label() string {
	switch {
	case f.isItem():
		return strconv.Itoa(slices.Index(f.parent.children, f)+1) + "."
	case f.Title != "":
		return f.Title
	}
	return f.Name
}

// walk visits the fields below f in the order in which they show.
func (f *field) walk(visit func(*field)) {
	for _, child := range f.children {
		visit(child)
		child.walk(visit)
	}
}
