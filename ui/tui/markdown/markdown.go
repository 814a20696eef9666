// Package markdown draws Markdown, code and JSON as styled lines. Everything
// that passes through it comes out inert.
package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Render draws a whole document.
func Render(t *theme.Theme, document string, width int) []string {
	r := renderer{theme: t, source: []byte(document)}
	return r.children(newParser().Parse(text.NewReader(r.source)), width, true)
}

// Stream draws a document that grows. It renders each finished block once, and
// only the open tail again. The zero value is ready to use.
type Stream struct {
	parser parser.Parser
	theme  *theme.Theme
	width  int

	settled, kept int // the bytes of finished blocks, and their lines
	lines         []string
	openCode      map[codeLine]string
}

// Render draws the document, which begins with the one before. The lines are valid
// until the next call. They equal those of [Render], except that code whose
// fence is still open is coloured line by line.
func (s *Stream) Render(t *theme.Theme, document string, width int) []string {
	if s.theme != t || s.width != width {
		*s = Stream{parser: newParser(), theme: t, width: width, openCode: map[codeLine]string{}}
	}
	r := renderer{theme: t, source: []byte(document[s.settled:])}
	s.lines = s.lines[:s.kept]
	begun := s.settled
	for block := s.parser.Parse(text.NewReader(r.source)).FirstChild(); block != nil; block = block.NextSibling() {
		if start, ok := freshStart(r.source, block); ok {
			s.settled, s.kept = begun+start, len(s.lines)
		}
		if block.NextSibling() == nil && !strings.HasSuffix(strings.TrimSpace(document), "```") {
			r.openCode = s.openCode
		}
		s.lines = stack(s.lines, r.block(block, width), true)
	}
	return s.lines
}

// freshStart finds the line on which a block starts, if no later text can change
// what came before it: a blank line precedes it, and its own first line is whole.
func freshStart(source []byte, block ast.Node) (int, bool) {
	at := block.Pos()
	if at <= 0 || at >= len(source) || bytes.IndexByte(source[at:], '\n') < 0 {
		return 0, false
	}
	start := bytes.LastIndexByte(source[:at], '\n') + 1
	return start, block.PreviousSibling() != nil && bytes.HasSuffix(source[:start], []byte("\n\n"))
}

// newParser reads CommonMark with tables, task lists and strikethrough. It leaves
// link definitions as text, so that no block depends on a later one.
func newParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(append(parser.DefaultInlineParsers(),
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(extension.NewStrikethroughParser(), 500))...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
	)
}

type renderer struct {
	theme  *theme.Theme
	source []byte
	// openCode is set while the block may still grow. It remembers coloured lines.
	openCode map[codeLine]string
}

// raw returns the source lines of a block.
func (r renderer) raw(block ast.Node) string {
	return strings.TrimSuffix(safe.Text(string(block.Lines().Value(r.source))), "\n")
}

func stack(above, below []string, spaced bool) []string {
	if spaced && len(above) > 0 && len(below) > 0 {
		above = append(above, "")
	}
	return append(above, below...)
}
