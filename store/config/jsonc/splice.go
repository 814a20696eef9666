package jsonc

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// child is a member of an object or an item of an array.
type child struct {
	Node
	member bool
	name   string
	start  int // of its name, if it has one
}

// comma returns where the comma after c stands, if one does.
func (c child) comma() int { return c.value.EndOffset + len(c.value.AfterExtra) }

func (n Node) children() []child {
	var children []child
	for name, member := range n.Members() {
		start := n.value.Value.(*hujson.Object).Members[len(children)].Name.StartOffset
		children = append(children, child{member, true, name, start})
	}
	for _, item := range n.Items() {
		children = append(children, child{Node: item, start: item.value.StartOffset})
	}
	return children
}

// addition is a child to be: a member's name and colon, if it has them, and its JSON.
type addition struct {
	label string
	value []byte
}

// insert adds children at the end of container, laid out like the one before them.
func (d *Document) insert(container Node, additions ...addition) {
	closing := container.value.EndOffset - 1
	end := len(bytes.TrimRight(d.text[:closing], space)) // past any comments
	children := container.children()
	if len(children) == 0 {
		outer, _ := d.indentAt(container.value.StartOffset)
		d.reparse(splice(d.text, end, closing, d.lines(additions, outer+d.indentUnit())+d.newline()+outer))
		return
	}
	last := children[len(children)-1]
	switch indent, ownLine := d.indentAt(last.start); {
	case !ownLine:
		var added strings.Builder
		for _, a := range additions {
			added.WriteString(", " + a.label + string(a.value))
		}
		d.reparse(splice(d.text, last.value.EndOffset, last.value.EndOffset, added.String()))
	case last.value.AfterExtra != nil: // it has a trailing comma
		d.reparse(splice(d.text, end, end, d.lines(additions, indent)+","))
	default:
		d.reparse(splice(splice(d.text, end, end, d.lines(additions, indent)), last.value.EndOffset, last.value.EndOffset, ","))
	}
}

// lines begins a line for each addition, with commas between them.
func (d *Document) lines(additions []addition, indent string) string {
	lines, unit, newline := make([]string, len(additions)), d.indentUnit(), d.newline()
	for i, a := range additions {
		lines[i] = newline + indent + a.label + layOut(a.value, indent, unit, newline)
	}
	return strings.Join(lines, ",")
}

// replace writes value over old, on one line if old was on one line.
func (d *Document) replace(old Node, value []byte) {
	from, to := old.value.StartOffset, old.value.EndOffset
	text := string(value)
	if old.IsEmpty() || bytes.ContainsRune(d.text[from:to], '\n') {
		indent, _ := d.indentAt(from)
		text = layOut(value, indent, d.indentUnit(), d.newline())
	}
	d.reparse(splice(d.text, from, to, text))
}

// remove takes out a child with its comma, and its line if nothing else stands there.
func (d *Document) remove(container Node, i int) {
	children := container.children()
	gone, text := children[i], d.text
	opened, closing := container.value.StartOffset+1, container.value.EndOffset-1
	hasComma := i < len(children)-1 || gone.value.AfterExtra != nil
	if hasComma {
		text = splice(text, gone.comma(), gone.comma()+1, "")
		closing--
	}
	from, to := gone.start, gone.value.EndOffset
	before, after := bytes.TrimRight(text[:from], " \t"), bytes.TrimLeft(text[to:], " \t\r")
	switch {
	case len(bytes.TrimSpace(text[opened:from])) == 0 && len(bytes.TrimSpace(text[to:closing])) == 0:
		from, to = opened, closing
	case bytes.HasSuffix(before, []byte("\n")) && bytes.HasPrefix(after, []byte("\n")):
		from, to = len(before), len(text)-len(after)+1
	case bytes.HasSuffix(before, []byte("\n")) || i == 0:
		to = len(text) - len(bytes.TrimLeft(text[to:], " \t"))
	default:
		from = len(before)
	}
	text = splice(text, from, to, "")
	if !hasComma && i > 0 {
		text = splice(text, children[i-1].comma(), children[i-1].comma()+1, "")
	}
	d.reparse(text)
}

func splice(text []byte, from, to int, with string) []byte {
	return slices.Concat(text[:from], []byte(with), text[to:])
}

func layOut(value []byte, indent, unit, newline string) string {
	var laidOut bytes.Buffer
	_ = json.Indent(&laidOut, value, indent, unit) // the value came from the encoder
	return strings.ReplaceAll(laidOut.String(), "\n", newline)
}

// indentAt returns the indentation of the line at offset, and whether nothing else comes before offset there.
func (d *Document) indentAt(offset int) (indent string, first bool) {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	rest := bytes.TrimLeft(line, " \t")
	return string(line[:len(line)-len(rest)]), len(rest) == 0
}

func (d *Document) indentUnit() string {
	if members := d.root.value.Value.(*hujson.Object).Members; len(members) > 0 {
		if indent, first := d.indentAt(members[0].Name.StartOffset); first && indent != "" {
			return indent
		}
	}
	return "  "
}

func (d *Document) newline() string {
	if line, _, _ := bytes.Cut(d.text, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		return "\r\n"
	}
	return "\n"
}
