package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/patchbay-mcp/patchbay/model"
)

// parseDocument returns the one document of a file that has any content.
func parseDocument(file model.PipelineFile) (ast.Node, error) {
	file.Text = strings.ReplaceAll(file.Text, "\r\n", "\n") // the lexer counts a comment's CRLF as two lines
	tokens, err := tokenize(file)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		line := syntax.GetToken().Position.Line
		return nil, model.FaultUsage.Errorf("%s:%d: %s%s", file.Path, line, syntax.GetMessage(), syntaxHint(file.Text, line))
	} else if err != nil {
		return nil, model.FaultUsage.Errorf("%s: %w", file.Path, err)
	}
	documents := slices.DeleteFunc(parsed.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	if len(documents) != 1 {
		return nil, model.FaultUsage.Errorf("%s:1: a pipeline is one YAML document with a list of steps", file.Path)
	}
	return documents[0].Body, nil
}

// syntaxHint names the usual causes of a syntax error that are hard to see.
func syntaxHint(text string, number int) string {
	lines := strings.Split(text, "\n")
	switch line := lines[min(max(number, 1), len(lines))-1]; {
	case strings.Contains(line, ": {{"):
		return "; " + quoteTemplate
	case strings.ContainsAny(line, "\t\u00a0"):
		return "; the line has a tab or a no-break space, where YAML needs plain spaces"
	}
	return ""
}

const quoteTemplate = "put quotes round a value that begins with {{"

func lineOf(node ast.Node) int {
	if node == nil || node.GetToken() == nil {
		return 1
	}
	return node.GetToken().Position.Line
}

func (r *reader) fail(at ast.Node, format string, args ...any) {
	r.problems = append(r.problems, fmt.Errorf("%s:%d: %s", r.File.Path, lineOf(at), fmt.Sprintf(format, args...)))
}

// plain sees through anchors, aliases and block scalars. It returns nil for null.
func (r *reader) plain(node ast.Node) ast.Node {
	if alias, ok := node.(*ast.AliasNode); ok {
		if node = r.anchors[alias.Value.String()]; node == nil {
			r.fail(alias, "there is no anchor &%s", alias.Value)
		}
	}
	if anchor, ok := node.(*ast.AnchorNode); ok {
		node = anchor.Value
	}
	switch n := node.(type) {
	case *ast.LiteralNode:
		return n.Value
	case *ast.NullNode:
		return nil
	}
	return node
}

func (r *reader) pairs(node ast.Node) []*ast.MappingValueNode {
	switch n := r.plain(node).(type) {
	case nil:
		return nil
	case *ast.MappingNode:
		return n.Values
	}
	r.fail(node, "expected keys and values here")
	return nil
}

// fields reads a mapping that may have only the known keys.
func (r *reader) fields(node ast.Node, known ...string) map[string]ast.Node {
	fields := map[string]ast.Node{}
	for _, pair := range r.pairs(node) {
		if key := r.scalar(pair.Key); slices.Contains(known, key) {
			fields[key] = pair.Value
		} else {
			r.fail(pair.Key, "unknown key %q; the keys here are %s", key, strings.Join(known, ", "))
		}
	}
	return fields
}

func (r *reader) list(node ast.Node) []ast.Node {
	switch n := r.plain(node).(type) {
	case nil:
		return nil
	case *ast.SequenceNode:
		return n.Values
	}
	r.fail(node, "expected a list here")
	return nil
}

func (r *reader) oneOrList(node ast.Node) []ast.Node {
	if _, isScalar := r.plain(node).(ast.ScalarNode); isScalar {
		return []ast.Node{node}
	}
	return r.list(node)
}

// scalar returns a value as it is written, so that 1.10 does not become 1.1.
func (r *reader) scalar(node ast.Node) string {
	switch n := r.plain(node).(type) {
	case nil:
		return ""
	case *ast.StringNode:
		return n.Value
	case *ast.TagNode, *ast.MergeKeyNode:
		r.fail(node, "tags and merge keys are not supported; write the value out")
		return ""
	case ast.ScalarNode:
		return n.GetToken().Value
	}
	r.fail(node, "expected text here; "+quoteTemplate)
	return ""
}

func (r *reader) scalars(node ast.Node) (texts []string) {
	for _, item := range r.oneOrList(node) {
		texts = append(texts, r.scalar(item))
	}
	return texts
}
