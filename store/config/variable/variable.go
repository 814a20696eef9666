// Package variable expands references to variables in settings: ${NAME},
// ${NAME:-default}, ${env:NAME} and {env:NAME}. All other text, such as $NAME
// and $(command), is literal. A value is never scanned again.
package variable

import (
	"fmt"
	"strings"
)

// Reference is one use of a variable. Its offsets are into the text that holds it.
type Reference struct {
	Name     string
	From, To int
	// Default is where its default begins, or 0 if it has none. A default ends at To-1.
	Default int
	// Input marks VS Code's ${input:id}, which only that editor can fill.
	Input bool
}

// References lists the references in text by their start, those inside defaults too.
func References(text string) []Reference {
	var all []Reference
	var open []int // for each unclosed brace, the index of its reference, or -1
	for i := 0; i < len(text); i++ {
		switch last := len(open) - 1; {
		case text[i] == '{':
			open = append(open, -1)
			if reference, ok := begin(text, i); ok {
				open[last+1], all = len(all), append(all, reference)
			}
		case text[i] == '}' && last >= 0:
			if open[last] >= 0 {
				all[open[last]].To = i + 1
			}
			open = open[:last]
		}
	}
	closed := all[:0]
	for _, reference := range all {
		if reference.To > 0 {
			closed = append(closed, reference)
		}
	}
	return closed
}

// begin reads the start of a reference whose opening brace is at brace.
func begin(text string, brace int) (Reference, bool) {
	reference := Reference{From: brace}
	rest, prefixed := strings.CutPrefix(text[brace+1:], "env:")
	if brace > 0 && text[brace-1] == '$' {
		reference.From--
		if !prefixed {
			rest, reference.Input = strings.CutPrefix(rest, "input:")
		}
	} else if !prefixed {
		return reference, false
	}
	length := NameLength(rest)
	if reference.Input {
		length = max(0, strings.IndexAny(rest, "{}"))
	}
	reference.Name, rest = rest[:length], rest[length:]
	if strings.HasPrefix(rest, ":-") {
		reference.Default = len(text) - len(rest) + len(":-")
	}
	return reference, length > 0 && (reference.Default > 0 || strings.HasPrefix(rest, "}"))
}

// NameLength returns the length of the variable name with which text begins.
func NameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}

// Expand replaces the references in text. A default serves for a variable that
// is unset or empty. The error names a variable that is unset and has none.
func Expand(text string, lookup func(name string) (string, bool)) (string, error) {
	var expanded strings.Builder
	var closers []int // the closing braces of the defaults in use, innermost last
	done := 0
	copyUpTo := func(end int) {
		for last := len(closers) - 1; last >= 0 && closers[last] < end; last-- {
			expanded.WriteString(text[done:closers[last]])
			done, closers = closers[last]+1, closers[:last]
		}
		expanded.WriteString(text[done:end])
	}
	for _, reference := range References(text) {
		if reference.From < done {
			continue // inside a default that is not needed
		}
		if reference.Input {
			return "", fmt.Errorf("${input:%s} is a prompt of VS Code; write ${NAME} and set that variable", reference.Name)
		}
		copyUpTo(reference.From)
		switch value, set := lookup(reference.Name); {
		case value == "" && reference.Default > 0:
			done, closers = reference.Default, append(closers, reference.To-1)
		case set:
			expanded.WriteString(value)
			done = reference.To
		default:
			return "", fmt.Errorf("the variable %s is not set; set it, or give a default as ${%[1]s:-value}", reference.Name)
		}
	}
	copyUpTo(len(text))
	return expanded.String(), nil
}

// NameFor makes a variable name of any words: "my-api", "key" give MY_API_KEY.
func NameFor(words ...string) string {
	parts := strings.FieldsFunc(strings.ToUpper(strings.Join(words, "_")), func(r rune) bool {
		return (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	})
	name := strings.Join(parts, "_")
	if NameLength(name) == 0 {
		return "_" + name
	}
	return name
}
