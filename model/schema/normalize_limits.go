package schema

import (
	"encoding/json"
	"math"
	"regexp/syntax"
	"strconv"
	"strings"
)

// safeInteger is the bound that JavaScript's schema libraries put on every integer. It tells a model nothing.
const safeInteger = 1<<53 - 1

// description falls back on a title that says more than the property's name, and
// takes in a pattern that not every API can compile.
func (s shape) description() string {
	text := s.get("description").text()
	if title := s.get("title").text(); text == "" && !strings.HasSuffix(letters(s.path), letters(title)) {
		text = title
	}
	if pattern := s.get("pattern").text(); !isPortable(pattern) {
		text = strings.TrimSpace(text + "\nMust match " + pattern)
	}
	return text
}

func letters(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), " ", ""), "_", "")
}

func isPortable(pattern string) bool {
	if pattern == "" {
		return true
	}
	if strings.Contains(strings.ToLower(pattern), `\p`) || strings.Contains(pattern, "(?<") {
		return false
	}
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil
}

// writeLimits copies the keywords that hold no schema, where their values are of the right type.
func writeLimits(out *Members, s shape) {
	set := func(keyword string, value json.RawMessage) { *out = append(*out, Member{keyword, value}) }
	values := s.get("enum").items()
	if only := s.get("const"); only != nil {
		values = []*tree{only}
	}
	if values != nil {
		set("enum", listOf(values, clean))
	}
	if value := s.get("default"); value != nil && !value.isNull() {
		set("default", clean(value))
	}
	if examples := s.get("examples"); examples.items() != nil {
		set("examples", clean(examples))
	}
	if format := s.get("format").text(); format != "" {
		set("format", Quote(format))
	}
	if pattern := s.get("pattern").text(); pattern != "" && isPortable(pattern) {
		set("pattern", Quote(pattern))
	}
	for _, keyword := range []string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"} {
		if count := s.get(keyword).count(); count != nil {
			set(keyword, json.RawMessage(strconv.Itoa(*count)))
		}
	}
	for _, keyword := range []string{"uniqueItems", "deprecated"} {
		if s.get(keyword).isTrue() {
			set(keyword, json.RawMessage("true"))
		}
	}
	writeBounds(out, s)
}

func writeBounds(out *Members, s shape) {
	minimum, above := bounds(s.get("minimum"), s.get("exclusiveMinimum"))
	maximum, below := bounds(s.get("maximum"), s.get("exclusiveMaximum"))
	keywords := []string{"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"}
	for i, number := range []json.Number{minimum, above, maximum, below, s.get("multipleOf").number()} {
		if number == "" {
			continue
		}
		if value, err := number.Float64(); err == nil && math.Abs(value) != safeInteger && (keywords[i] != "multipleOf" || value > 0) {
			*out = append(*out, Member{keywords[i], json.RawMessage(number)})
		}
	}
}

// clean writes a value compactly, without the broken characters and endless nesting
// for which an API refuses a whole request.
func clean(value *tree) json.RawMessage { return cleanBelow(value, 0) }

func cleanBelow(value *tree, level int) json.RawMessage {
	switch {
	case level > maxLevels:
		return json.RawMessage("null")
	case value.begins('"'):
		return Quote(value.text())
	case value.begins('['):
		return listOf(value.items(), func(item *tree) json.RawMessage { return cleanBelow(item, level+1) })
	case value.begins('{'):
		var members Members
		for _, member := range value.members() {
			members = append(members, Member{member.name, cleanBelow(member, level+1)})
		}
		return members.JSON()
	}
	return value.raw
}
