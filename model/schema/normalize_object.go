package schema

import (
	"encoding/json"
	"slices"
	"strings"
)

// field is a property, gathered from all the schemas that speak of it.
type field struct {
	name     string
	required bool
	// schemas always apply. Each of the variants belongs to one alternative of the root.
	schemas  []*tree
	variants [][]*tree
}

type fields struct {
	list   []*field
	byName map[string]*field
}

func (f *fields) get(name string) *field {
	if f.byName[name] == nil {
		f.byName[name] = &field{name: name}
		f.list = append(f.list, f.byName[name])
	}
	return f.byName[name]
}

func (f *fields) required() (names []string) {
	for _, next := range f.list {
		if next.required {
			names = append(names, next.name)
		}
	}
	return names
}

func fieldsOf(s shape) *fields {
	f := &fields{byName: map[string]*field{}}
	for _, layer := range s.layers {
		for _, member := range layer.get("properties").members() {
			next := f.get(member.name)
			// Draft 3 marks the property itself.
			next.schemas, next.required = append(next.schemas, member), next.required || member.get("required").isTrue()
		}
	}
	for _, layer := range s.layers {
		for _, name := range layer.get("required").items() {
			if name.begins('"') {
				f.get(name.text()).required = true
			}
		}
	}
	return f
}

func (w *writer) writeFields(out *Members, path string, list []*field) {
	var properties Members
	for _, f := range list {
		properties = append(properties, Member{f.name, w.field(path, f)})
	}
	out.Set("properties", properties.JSON())
	if required := (&fields{list: list}).required(); required != nil {
		out.Set("required", listOf(required, Quote))
	}
}

func (w *writer) field(path string, f *field) json.RawMessage {
	path += "." + f.name
	if f.variants == nil || slices.ContainsFunc(f.schemas, func(schema *tree) bool { return schema.members() != nil }) {
		return w.value(path, f.schemas...)
	}
	var distinct []json.RawMessage
	seen := map[string]bool{}
	for _, variant := range f.variants {
		if next := w.value(path, variant...); !seen[string(next)] {
			seen[string(next)], distinct = true, append(distinct, next)
		}
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	return Members{{"anyOf", listOf(distinct, func(variant json.RawMessage) json.RawMessage { return variant })}}.JSON()
}

// root writes the top of a schema, where the APIs take an object and no
// branches. What cannot be said there is said in the description.
func (w *writer) root(s shape) json.RawMessage {
	defer w.enter(s)()
	all, hint := w.gather(s)
	notes := []string{s.get("description").text(), hint}
	others := w.others(s)
	if string(others) == "false" && (len(s.layers) > 1 || s.branches() != nil) {
		others = nil // it closed one branch, and not the merged whole
	}
	var plain []*field
	for _, f := range all.list {
		if isPlainKey(f.name) {
			plain = append(plain, f)
			continue
		}
		verb := "Also takes "
		if f.required {
			verb = "Also needs "
		}
		notes, others = append(notes, verb+string(Quote(f.name))+": "+string(w.field("", f))), json.RawMessage("true")
	}
	out := Members{{"type", Quote(string(Object))}}
	w.describe(&out, shape{}, notes...)
	if w.writeFields(&out, "", plain); others != nil {
		out.Set("additionalProperties", others)
	}
	return out.JSON()
}

// gather merges the properties of a shape with those of its branches. A property
// stays required if each alternative requires it; the hint names the rest.
func (w *writer) gather(s shape) (all *fields, hint string) {
	all = fieldsOf(s)
	var hints []string
	for _, layer := range s.layers {
		for _, keyword := range []string{"anyOf", "oneOf"} {
			if needs := w.gatherOneOf(all, layer.get(keyword).items()); needs != nil {
				hints = append(hints, "Give "+list(needs, ", or ")+".")
			}
		}
		for _, conditional := range append([]*tree{layer.get("then"), layer.get("else")}, layer.get("dependentSchemas").members()...) {
			w.gatherBranch(all, conditional)
		}
	}
	return all, strings.Join(hints, " ")
}

// gatherOneOf returns what each alternative needs besides, or nil if one needs nothing.
func (w *writer) gatherOneOf(all *fields, branches []*tree) (needs []string) {
	var required [][]string
	count := map[string]int{}
	for _, branch := range branches {
		required = append(required, w.gatherBranch(all, branch))
		for _, name := range required[len(required)-1] {
			if count[name]++; count[name] == len(branches) {
				all.get(name).required = true
			}
		}
	}
	for _, names := range required {
		if names = slices.DeleteFunc(names, func(name string) bool { return all.get(name).required }); len(names) == 0 {
			return nil
		}
		if len(needs) <= maxListed {
			needs = include(needs, strings.Join(names, " and "))
		}
	}
	return needs
}

// gatherBranch adds a branch's properties as optional, and returns those that it requires.
func (w *writer) gatherBranch(all *fields, branch *tree) []string {
	if branch == nil || w.level >= maxLevels {
		return nil
	}
	s := w.flatten("", branch)
	defer w.enter(s)()
	own, _ := w.gather(s)
	for _, f := range own.list {
		merged := all.get(f.name)
		if f.schemas != nil {
			merged.variants = append(merged.variants, f.schemas)
		} else {
			merged.variants = append(merged.variants, f.variants...)
		}
	}
	return own.required()
}

// isPlainKey reports whether Anthropic takes a name for a property of the root.
func isPlainKey(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	return name != "" && len(name) <= 64 && strings.Trim(name, allowed) == ""
}
