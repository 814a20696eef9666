package schema

import (
	"bytes"
	"encoding/json"
	"iter"
	"unicode/utf8"
)

// children yields the members of an object with their quoted names, or the items
// of an array with nil. The text must be valid JSON with no space before it.
func children(raw []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for at := skipFiller(raw, 1); raw[at] != '}' && raw[at] != ']'; at = skipFiller(raw, at) {
			var name []byte
			if raw[0] == '{' {
				end := endOfString(raw, at)
				name, at = raw[at:end], skipFiller(raw, end)
			}
			end := endOfValue(raw, at)
			if !yield(name, raw[at:end:end]) {
				return
			}
			at = end
		}
	}
}

func isFiller(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func skipFiller(raw []byte, at int) int {
	for isFiller(raw[at]) {
		at++
	}
	return at
}

func endOfString(raw []byte, at int) int {
	for {
		at += 1 + bytes.IndexByte(raw[at+1:], '"')
		backslashes := 0
		for raw[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at + 1
		}
	}
}

func endOfValue(raw []byte, at int) int {
	switch raw[at] {
	case '"':
		return endOfString(raw, at)
	case '{', '[':
		return endOfContainer(raw, at)
	}
	for !isFiller(raw[at]) && raw[at] != '}' && raw[at] != ']' {
		at++
	}
	return at
}

func endOfContainer(raw []byte, at int) int {
	for depth := 0; ; at++ {
		switch raw[at] {
		case '"':
			at = endOfString(raw, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
}

// unquote reads a JSON string.
func unquote(quoted []byte) (text string, ok bool) {
	if n := len(quoted); n >= 2 && quoted[0] == '"' && quoted[n-1] == '"' && needsNoEscape(quoted[1:n-1]) && utf8.Valid(quoted) {
		return string(quoted[1 : n-1]), true
	}
	var decoded *string
	if json.Unmarshal(quoted, &decoded) != nil || decoded == nil {
		return "", false
	}
	return *decoded, true
}

func needsNoEscape[Text string | []byte](text Text) bool {
	for i := range len(text) {
		// 0xE2 begins U+2028 and U+2029, which encoding/json escapes.
		if c := text[i]; c < ' ' || c == '"' || c == '\\' || c == 0xE2 {
			return false
		}
	}
	return true
}

func appendQuoted(to []byte, text string) []byte {
	if needsNoEscape(text) && utf8.ValidString(text) {
		return append(append(append(to, '"'), text...), '"')
	}
	buffer := bytes.NewBuffer(to)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}
