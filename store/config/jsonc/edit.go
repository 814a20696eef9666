package jsonc

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Document is a text under edit. After an error, edits do nothing and [Document.Text] returns it.
type Document struct {
	text []byte
	root Node
	err  error
}

// Edit parses text, as [Parse] does, for editing.
func Edit(text []byte) (*Document, error) {
	root, err := Parse(text)
	if err != nil {
		return nil, err
	}
	d := &Document{text: text, root: root}
	if root.value.StartOffset >= len(text) { // there are only comments
		end := d.newline()
		if text = bytes.TrimSpace(text); len(text) > 0 {
			text = slices.Concat(text, []byte(end))
		}
		d.reparse(slices.Concat(text, []byte("{}"+end)))
	}
	return d, nil
}

// Root returns the present content. An edit makes earlier nodes stale.
func (d *Document) Root() Node { return d.root }

// Text returns the edited text.
func (d *Document) Text() ([]byte, error) { return d.text, d.err }

// Set gives the member at path a value, and makes the objects that lead to it.
// Where an object replaces an object, only the members that differ are touched.
func (d *Document) Set(path []string, value any) {
	if wanted := d.encode(value); d.err == nil {
		d.set(path, wanted)
	}
}

func (d *Document) set(path []string, wanted Node) {
	parent, name := path[:len(path)-1], path[len(path)-1]
	switch present := d.root.Get(path...); {
	case d.err != nil:
	case present.value == nil && !d.root.Get(parent...).IsObject():
		d.Set(parent, map[string]json.RawMessage{name: wanted.JSON()})
	case present.value == nil:
		d.insert(d.root.Get(parent...), addition{d.label(name), wanted.JSON()})
	case present.IsObject() && wanted.IsObject():
		for name := range present.Members() {
			if wanted.Get(name).value == nil {
				d.Delete(slices.Concat(path, []string{name}))
			}
		}
		for name, member := range wanted.Members() {
			d.set(slices.Concat(path, []string{name}), member)
		}
	case !bytes.Equal(present.JSON(), wanted.JSON()):
		d.replace(present, wanted.JSON())
	}
}

// Member is a name with a value, for [Document.Add].
type Member struct {
	Name  string
	Value any
}

// Add puts new members at the end of the object at path, which it makes if
// there is none. Unlike a [Document.Set] for each, it reads the text only once.
func (d *Document) Add(path []string, members []Member) {
	if len(members) == 0 {
		return
	}
	if !d.root.Get(path...).IsObject() {
		d.Set(path, struct{}{})
	}
	added := make([]addition, len(members))
	for i, member := range members {
		added[i] = addition{d.label(member.Name), d.encode(member.Value).JSON()}
	}
	if d.err == nil {
		d.insert(d.root.Get(path...), added...)
	}
}

func (d *Document) label(name string) string { return string(d.encode(name).JSON()) + ": " }

// Append adds items to the array at path, which it makes if there is none.
func (d *Document) Append(path []string, items ...any) {
	if len(items) == 0 {
		return
	}
	if !d.root.Get(path...).IsArray() {
		d.Set(path, items)
		return
	}
	added := make([]addition, len(items))
	for i, item := range items {
		added[i].value = d.encode(item).JSON()
	}
	if d.err == nil {
		d.insert(d.root.Get(path...), added...)
	}
}

// Delete removes the member at path, and reports whether there was one.
func (d *Document) Delete(path []string) bool {
	name := path[len(path)-1]
	return d.removeAll(path[:len(path)-1], func(c child) bool { return c.member && c.name == name })
}

// DeleteItems removes the matching items of the array at path, and reports whether there were any.
func (d *Document) DeleteItems(path []string, match func(Node) bool) bool {
	return d.removeAll(path, func(c child) bool { return !c.member && match(c.Node) })
}

func (d *Document) removeAll(path []string, match func(child) bool) (removed bool) {
	for again := true; again && d.err == nil; {
		again = false
		for _, container := range d.root.all(path) {
			if i := slices.IndexFunc(container.children(), match); i >= 0 {
				d.remove(container, i)
				removed, again = true, true
				break
			}
		}
	}
	return removed
}

func (d *Document) encode(value any) Node {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if d.err == nil {
		d.err = encoder.Encode(map[string]any{"value": value})
	}
	if d.err != nil {
		return Node{}
	}
	wrapper, err := Parse(text.Bytes())
	d.err = err
	return wrapper.Get("value")
}

// reparse takes a new text only if it parses, so that no edit can spoil a file.
func (d *Document) reparse(text []byte) {
	root, err := Parse(text)
	if err != nil {
		d.err = err
		return
	}
	d.text, d.root = text, root
}
