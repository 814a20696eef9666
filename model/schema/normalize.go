package schema

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

const (
	maxLevels = 24
	// spareBytes is what a schema may grow by, beyond its own size, through
	// definitions that are written out more than once.
	spareBytes   = 4 << 10
	maxPathBytes = 200
)

// Normalize returns a tool's input schema in a form that every model API accepts:
// an object with properties at the root, no references, and only well-known
// keywords with values of the right type. It may allow more than the original.
// The same input always gives the same bytes.
func Normalize(raw json.RawMessage) json.RawMessage {
	doc := read(raw)
	w := &writer{doc: doc, spare: len(raw) + spareBytes, places: map[*tree]string{}, open: map[*tree]bool{}}
	return w.root(w.flatten("", doc.root))
}

// writer writes a schema with each reference replaced by what it points to.
type writer struct {
	doc   *document
	spare int
	// places has the path at which each schema was first written.
	places map[*tree]string
	// open holds the schemas that are being written, to which a reference would be recursive.
	open  map[*tree]bool
	level int
}

// shape is the schemas that all apply to one value. The earlier ones win.
type shape struct {
	path   string
	layers []*tree
	// repeats is a schema that applies too, and is named and not written out again.
	repeats *tree
}

// flatten follows $ref and allOf.
func (w *writer) flatten(path string, schemas ...*tree) shape {
	s := shape{path: path}
	if len(path) > maxPathBytes {
		s.path = strings.ToValidUTF8(path[:maxPathBytes], "")
	}
	for _, schema := range schemas {
		w.addLayer(&s, schema, false)
	}
	return s
}

func (w *writer) addLayer(s *shape, schema *tree, referred bool) {
	if schema.members() == nil || len(s.layers) == maxDepth || slices.Contains(s.layers, schema) || !w.doc.spend(stepWork) {
		return
	}
	if _, written := w.places[schema]; !written {
		w.places[schema] = s.path
	} else if w.open[schema] || referred && w.spare < len(schema.raw) {
		s.repeats = cmp.Or(s.repeats, schema)
		return
	} else if referred {
		w.spare -= len(schema.raw)
	}
	s.layers = append(s.layers, schema)
	w.addLayer(s, schema.target(), true)
	for _, part := range schema.get("allOf").items() {
		w.addLayer(s, part, false)
	}
}

// enter marks a shape as being written until leave is called.
func (w *writer) enter(s shape) (leave func()) {
	mark := func(open bool, levels int) {
		for _, layer := range s.layers {
			w.open[layer] = open
		}
		w.level += levels
	}
	mark(true, 1)
	return func() { mark(false, -1) }
}

func (s shape) get(keyword string) *tree {
	for _, layer := range s.layers {
		if value := layer.get(keyword); value != nil {
			return value
		}
	}
	return nil
}

func (s shape) branches() []*tree { return cmp.Or(s.get("anyOf"), s.get("oneOf")).items() }

func (s shape) kinds() []Kind {
	for _, layer := range append(slices.Clip(s.layers), s.repeats) {
		if kinds := kindsIn(layer); kinds != nil {
			return kinds
		}
	}
	switch {
	case s.get("properties").begins('{') || s.repeats.get("properties").begins('{'):
		return []Kind{Object}
	case s.get("items") != nil || s.get("prefixItems") != nil:
		return []Kind{Array}
	}
	return nil
}

// value writes the schema of the value at a path.
func (w *writer) value(path string, schemas ...*tree) json.RawMessage {
	s := w.flatten(path, schemas...)
	kinds := s.kinds()
	var out Members
	if kinds != nil {
		out.Set("type", typeOf(kinds))
	}
	w.describe(&out, s, s.description())
	writeLimits(&out, s)
	if w.level >= maxLevels {
		s = shape{}
	}
	defer w.enter(s)()
	if slices.Contains(kinds, Object) || kinds == nil && s.get("required").items() != nil {
		w.writeObject(&out, s)
	}
	if slices.Contains(kinds, Array) {
		w.writeArray(&out, s)
	}
	// oneOf becomes anyOf, which more APIs know and which means the same to a model.
	if branches := s.branches(); branches != nil {
		out.Set("anyOf", listOf(branches, func(branch *tree) json.RawMessage { return w.value(path, branch) }))
	}
	return out.JSON()
}

func (w *writer) describe(out *Members, s shape, notes ...string) {
	if s.repeats != nil {
		notes = append(notes, "Same shape as "+cmp.Or(strings.TrimPrefix(w.places[s.repeats], "."), "the arguments as a whole")+".")
	}
	if notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" }); len(notes) > 0 {
		out.Set("description", Quote(strings.Join(notes, "\n")))
	}
}

func (w *writer) writeObject(out *Members, s shape) {
	fields := fieldsOf(s)
	w.writeFields(out, s.path, fields.list)
	// Servers that constrain output by a grammar take an object with no properties as an empty one.
	if others := w.others(s); others != nil {
		out.Set("additionalProperties", others)
	} else if fields.list == nil && s.branches() == nil {
		out.Set("additionalProperties", json.RawMessage("true"))
	}
}

// others writes what holds for the members that are not among the properties, or returns nil.
func (w *writer) others(s shape) json.RawMessage {
	switch others, patterns := s.get("additionalProperties"), s.get("patternProperties").members(); {
	case len(patterns) == 1 && others.begins('f'):
		return w.value(s.path+".*", patterns[0])
	case patterns != nil, others.begins('{') && others.members() == nil:
		return json.RawMessage("true")
	case others.begins('{'):
		return w.value(s.path+".*", others)
	case others.isBoolean():
		return others.raw
	}
	return nil
}

func (w *writer) writeArray(out *Members, s shape) {
	items := s.get("items")
	tuple := s.get("prefixItems").items()
	if items.begins('[') {
		tuple, items = items.items(), s.get("additionalItems")
	}
	if tuple != nil {
		out.Set("prefixItems", listOf(tuple, func(item *tree) json.RawMessage { return w.value(s.path+"[]", item) }))
	}
	out.Set("items", w.value(s.path+"[]", items))
}

func typeOf(kinds []Kind) json.RawMessage {
	if len(kinds) == 1 {
		return Quote(string(kinds[0]))
	}
	return listOf(kindNames(kinds), Quote)
}

func listOf[T any](items []T, encode func(T) json.RawMessage) json.RawMessage {
	out := []byte{'['}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, encode(item)...)
	}
	return append(out, ']')
}
