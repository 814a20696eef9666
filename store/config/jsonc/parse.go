// Package jsonc reads JSON with comments and trailing commas, and edits it in
// place: all that an edit does not touch stays byte for byte.
package jsonc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/patchbay-mcp/patchbay/model"
)

// MaxValues bounds the keys and values of a text, each of which takes some hundred bytes once parsed.
const MaxValues = 1_000_000

// Error is a fault at a place in a text. It reads "line:column: cause", to follow a file name.
type Error struct {
	Line, Column int
	Cause        string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Cause) }

func errorAt(text []byte, offset int, cause string) *Error {
	before := text[:min(offset, len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return &Error{bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(line) + 1, cause}
}

// Parse reads a text that holds one object. One that holds only space and
// comments is an empty object. The error is an [*Error].
func Parse(text []byte) (Node, error) {
	blank, err := survey(text)
	if err != nil {
		return Node{}, err
	}
	// hujson wants a line feed after a last comment.
	closed := append(slices.Clip(text), '\n')
	if blank {
		closed = append(closed, "{}"...)
	}
	value, err := hujson.Parse(closed)
	if err != nil {
		return Node{}, explain(text, err)
	}
	root := Node{&value, closed}
	if !root.IsObject() {
		return Node{}, root.Errorf("expected an object in { }, found %s", root.Describe())
	}
	return root, nil
}

// survey finds whether text holds no value, and refuses what would exhaust the parser's stack or the memory.
func survey(text []byte) (blank bool, err error) {
	blank = true
	for i, depth, values := 0, 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == ' ', c == '\t', c == '\r', c == '\n':
			continue
		case bytes.HasPrefix(text[i:], []byte("//")):
			comment, _, _ := bytes.Cut(text[i:], []byte("\n"))
			if bytes.ContainsRune(bytes.TrimRight(comment, "\r"), '\r') {
				return false, errorAt(text, i, "lines end in a bare CR, which does not end a comment")
			}
			i += len(comment)
			continue
		case bytes.HasPrefix(text[i:], []byte("/*")):
			comment, _, closed := bytes.Cut(text[i+2:], []byte("*/"))
			if !closed {
				return false, errorAt(text, i, "this comment is never closed")
			}
			i += len(comment) + len("*/") + 1
			continue
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case c == '{', c == '[':
			if depth++; depth > model.MaxNesting {
				return false, errorAt(text, i, fmt.Sprintf("nested more than %d levels deep", model.MaxNesting))
			}
		case c == '}', c == ']':
			depth--
		}
		if blank = false; i < len(text) && strings.IndexByte(",:[{", text[i]) >= 0 {
			if values++; values > MaxValues {
				return false, errorAt(text, i, fmt.Sprintf("it has more than %d keys and values", MaxValues))
			}
		}
	}
	return blank, nil
}

// explain rewords hujson's error, which quotes the bad literal: that may be a credential.
func explain(text []byte, err error) *Error {
	var line, column, offset int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
	for ; line > 1; line-- {
		offset += bytes.IndexByte(text[offset:], '\n') + 1
	}
	offset += max(column, 1) - 1
	cause := errors.Unwrap(err).Error()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		offset, cause = len(bytes.TrimRight(text, " \t\r\n")), "the text ends early: a closing bracket or quote is missing"
	case strings.HasPrefix(cause, `invalid literal: "`):
		cause = `this string lacks its closing quote, or holds a line break, a tab or a lone backslash (write \\ for one)`
	case strings.HasPrefix(cause, "invalid literal"):
		cause = "this is no JSON value: text needs double quotes"
	}
	return errorAt(text, offset, cause)
}
