package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split cuts a line into words. Single or double quotes hold a word together, and
// so does a JSON array or object after key=. A backslash is an ordinary
// character, so Windows paths survive.
func Split(line string) ([]string, error) {
	var words []string
	for {
		if line = strings.TrimLeftFunc(line, unicode.IsSpace); line == "" {
			return words, nil
		}
		word, rest, err := cutWord(line)
		if err != nil {
			return nil, err
		}
		words, line = append(words, word), rest
	}
}

// cutWord opens a quote only where a word or a value begins, so it's stays as it is.
func cutWord(line string) (word, rest string, err error) {
	var text strings.Builder
	for begins, inValue := true, false; line != ""; {
		r, size := utf8.DecodeRuneInString(line)
		switch {
		case unicode.IsSpace(r):
			return text.String(), line, nil
		case begins && (r == '"' || r == '\''):
			quoted, after, closed := strings.Cut(line[1:], line[:1])
			if !closed {
				return "", "", fmt.Errorf("a %c quote is not closed", r)
			}
			text.WriteString(quoted)
			line = after
			continue
		case begins && inValue && (r == '[' || r == '{'):
			var value json.RawMessage
			if json.NewDecoder(strings.NewReader(line)).Decode(&value) == nil {
				size = len(value)
			}
		}
		text.WriteString(line[:size])
		begins = r == '=' && !inValue
		line, inValue = line[size:], inValue || begins
	}
	return text.String(), "", nil
}

// Words is [Split] for a line of arguments, which may also be one JSON object.
func Words(line string) ([]string, error) {
	if line = strings.TrimSpace(line); strings.HasPrefix(line, "{") {
		return []string{line}, nil
	}
	return Split(line)
}
