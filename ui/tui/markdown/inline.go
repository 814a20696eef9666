package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// inline styles the text inside a node. Line breaks stay as they were written.
func (r renderer) inline(parent ast.Node) string {
	var styled strings.Builder
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		styled.WriteString(r.span(child))
	}
	return styled.String()
}

func (r renderer) span(node ast.Node) string {
	t := r.theme
	switch n := node.(type) {
	case *ast.Text:
		return r.text(n)
	case *ast.CodeSpan:
		if t.Code == "" {
			return "`" + r.inline(n) + "`"
		}
		return t.Code.Render(r.inline(n))
	case *ast.Emphasis:
		if n.Level > 1 {
			return t.Strong.Render(r.inline(n))
		}
		return t.Emphasis.Render(r.inline(n))
	case *gfm.Strikethrough:
		return t.Struck.Render(r.inline(n))
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return t.Good.Render("[✓]") + " "
		}
		return t.Muted.Render("[ ]") + " "
	case *ast.Link:
		return r.link(r.inline(n), n.Destination)
	case *ast.Image:
		return r.link("image: "+r.inline(n), n.Destination)
	case *ast.AutoLink:
		return t.Link.Render(safe.Line(string(n.Label(r.source))))
	case *ast.RawHTML:
		html := safe.Text(string(n.Segments.Value(r.source)))
		if html == "<br>" || html == "<br/>" || html == "<br />" {
			return "\n"
		}
		return html
	}
	return r.inline(node)
}

func (r renderer) text(n *ast.Text) string {
	value := n.Segment.Value(r.source)
	if n.IsRaw() {
		return strings.ReplaceAll(safe.Text(string(value)), "\n", " ")
	}
	// An entity may stand for a control character, so it is resolved first.
	shown := safe.Text(string(util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(value)))))
	if n.SoftLineBreak() || n.HardLineBreak() {
		return shown + "\n"
	}
	return shown
}

// link always shows where it leads, so that a label cannot pass for an address.
func (r renderer) link(label string, destination []byte) string {
	address := safe.Line(string(destination))
	if address == "" || kit.Strip(label) == address {
		return r.theme.Link.Render(label)
	}
	return r.theme.Link.Render(label) + " " + r.theme.Muted.Render("("+address+")")
}
