package form

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/patchbay-mcp/patchbay/model/safe"
)

// editor holds text exactly as it was typed or pasted. The editors of Bubbles
// rewrite tabs, line ends and controls, which would change an argument.
type editor struct {
	text  string
	caret int // a byte offset
	// rows caches where each screen row begins, for the width of the last layout.
	rows  []int
	width int
}

func (e *editor) String() string { return e.text }

func (e *editor) set(text string) { *e = editor{text: text, caret: len(text), width: e.width} }

func (e *editor) insert(text string) { e.replace(e.caret, e.caret, text) }

func (e *editor) replace(from, to int, text string) {
	e.text, e.caret, e.rows = e.text[:from]+text+e.text[to:], from+len(text), nil
}

// press applies an editing key, and reports whether it was one.
func (e *editor) press(key string) bool {
	switch key {
	case "left", "ctrl+b":
		e.caret = e.previous()
	case "right", "ctrl+f":
		e.caret = e.next()
	case "alt+left", "ctrl+left", "alt+b":
		e.caret = e.wordStart()
	case "alt+right", "ctrl+right", "alt+f":
		e.caret = e.wordEnd()
	case "home", "ctrl+a":
		e.caret = e.lineStart()
	case "end", "ctrl+e":
		e.caret = e.lineEnd()
	case "backspace", "ctrl+h", "shift+backspace":
		e.replace(e.previous(), e.caret, "")
	case "delete":
		e.replace(e.caret, e.next(), "")
	case "ctrl+w", "alt+backspace":
		e.replace(e.wordStart(), e.caret, "")
	case "ctrl+u":
		e.replace(e.lineStart(), e.caret, "")
	case "ctrl+k":
		e.replace(e.caret, e.lineEnd(), "")
	default:
		return false
	}
	return true
}

// breakLine starts a new line, indented as this one is.
func (e *editor) breakLine() {
	line := e.text[e.lineStart():e.caret]
	e.insert("\n" + line[:len(line)-len(strings.TrimLeft(line, " "))])
}

func (e *editor) lineStart() int { return strings.LastIndexByte(e.text[:e.caret], '\n') + 1 }

func (e *editor) lineEnd() int {
	rest, _, _ := strings.Cut(e.text[e.caret:], "\n")
	return e.caret + len(rest)
}

func (e *editor) next() int {
	source, _, _ := glyph(e.text[e.caret:])
	return e.caret + len(source)
}

func (e *editor) previous() int {
	at := strings.LastIndexByte(e.text[:max(0, e.caret-1)], '\n') + 1
	for at < e.caret {
		source, _, _ := glyph(e.text[at:])
		if at+len(source) >= e.caret {
			break
		}
		at += len(source)
	}
	return at
}

func inWord(r rune) bool  { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func outWord(r rune) bool { return !inWord(r) }

func (e *editor) wordStart() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.text[:e.caret], outWord), inWord))
}

func (e *editor) wordEnd() int {
	return len(e.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.caret:], outWord), inWord))
}

// glyph returns the first character of text as a reader counts them, its inert form and its width.
func glyph(text string) (source, shown string, width int) {
	switch {
	case text == "":
		return "", "", 0
	case text[0] == '\n':
		return "\n", "", 0
	case text[0] == '\t':
		return "\t", "⇥ ", 2
	case text[0] < ' ':
		source = text[:1]
	case text[0] < 0x7f && (len(text) == 1 || text[1] < utf8.RuneSelf):
		return text[:1], text[:1], 1
	default:
		source, _ = ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	}
	shown = safe.Text(source)
	return source, shown, ansi.StringWidth(shown)
}
