package markdown

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// narrowest is the width below which nested blocks are indented no further.
const narrowest = 12

func (r renderer) children(parent ast.Node, width int, spaced bool) (lines []string) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		lines = stack(lines, r.block(child, width), spaced)
	}
	return lines
}

func (r renderer) block(node ast.Node, width int) []string {
	t := r.theme
	switch n := node.(type) {
	case *ast.Heading:
		if n.Level > 2 {
			return kit.Wrap(t.Strong.Render(r.inline(n)), width)
		}
		return kit.Wrap(t.Title.Render(r.inline(n)), width)
	case *ast.ThematicBreak:
		return []string{t.Border.Render(strings.Repeat("─", width))}
	case *ast.FencedCodeBlock:
		return r.code(safe.Line(string(n.Language(r.source))), r.raw(n), width)
	case *ast.CodeBlock:
		return r.code("", r.raw(n), width)
	case *ast.HTMLBlock:
		html := r.raw(n)
		if n.HasClosure() {
			html += "\n" + strings.TrimSuffix(safe.Text(string(n.ClosureLine.Value(r.source))), "\n")
		}
		return kit.Wrap(html, width)
	case *ast.Blockquote:
		bar := t.Border.Render("▎") + " "
		return nest(bar, bar, width, func(width int) []string { return t.Emphasis.Each(r.children(n, width, true)) })
	case *ast.List:
		return r.list(n, width)
	case *gfm.Table:
		return r.table(n, width)
	}
	return kit.Wrap(r.inline(node), width)
}

func (r renderer) list(list *ast.List, width int) (lines []string) {
	number, digits := list.Start, len(fmt.Sprint(list.Start+list.ChildCount()-1))
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			marker = fmt.Sprintf("%*d. ", digits, number)
			number++
		}
		lines = stack(lines, nest(r.theme.Muted.Render(marker), kit.Spaces(kit.Width(marker)), width, func(width int) []string {
			return r.children(item, width, !list.IsTight)
		}), !list.IsTight)
	}
	return lines
}

func (r renderer) code(language, code string, width int) []string {
	bar := r.theme.Border.Render("│") + " "
	return nest(bar, bar, width, func(width int) []string {
		if r.openCode == nil {
			return Code(r.theme, language, code, width)
		}
		return kit.Break(colourByLine(r.theme, language, code, r.openCode), width)
	})
}

// nest draws content behind a margin, in at least one line.
func nest(first, rest string, width int, content func(width int) []string) []string {
	inner := width - kit.Width(first)
	if inner < narrowest {
		return content(width)
	}
	lines := content(inner)
	if len(lines) == 0 {
		lines = []string{""}
	}
	return kit.Hang(first, rest, lines)
}
