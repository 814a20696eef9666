package pipeline

import (
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/goccy/go-yaml/ast"
)

// text is a string of the file, compiled as a template. Only the file's own
// strings are compiled, so a value from a server is never evaluated.
type text struct {
	source   string
	template *template.Template
}

// facts is what a template can read, as .inputs.NAME and .steps.ID.text.
type facts struct {
	inputs map[string]string
	steps  map[string]map[string]string

	validators validators
	// room is how many bytes the present step may still produce.
	room *int
}

func (t text) render(f facts) (string, error) {
	rendered := filling{room: f.room}
	err := t.template.Execute(&rendered, map[string]any{"inputs": f.inputs, "steps": f.steps})
	return rendered.text.String(), err
}

func (r *reader) text(node ast.Node) text {
	source := r.scalar(node)
	compiled, err := template.New("").Option("missingkey=error").Parse(source)
	if err != nil {
		r.fail(node, "%s", strings.Replace(err.Error(), "template: :", "template line ", 1))
	} else if compiled.Tree != nil {
		references(compiled.Root, true, func(path []string) { r.checkReference(node, path) })
	}
	return text{source, compiled}
}

func (r *reader) checkReference(at ast.Node, path []string) {
	switch {
	case path[0] != "inputs" && path[0] != "steps":
		r.fail(at, "a template has .inputs and .steps, not .%s", path[0])
	case len(path) == 1:
	case path[0] == "inputs" && !slices.Contains(r.Inputs, path[1]):
		r.fail(at, "there is no input %q; add it to inputs", path[1])
	case path[0] == "steps" && !r.ids[path[1]]:
		r.fail(at, "no earlier step has the id %q", path[1])
	case path[0] == "steps" && len(path) > 2 && path[2] != "text":
		r.fail(at, "a step has .text, not .%s", path[2])
	}
}

// references visits each path that a template reads from its root, in every branch.
func references(node parse.Node, dotIsRoot bool, visit func(path []string)) {
	branch := func(b *parse.BranchNode, movesDot bool) {
		references(b.Pipe, dotIsRoot, visit)
		references(b.List, dotIsRoot && !movesDot, visit)
		if b.ElseList != nil {
			references(b.ElseList, dotIsRoot, visit)
		}
	}
	switch n := node.(type) {
	case *parse.ListNode:
		for _, child := range n.Nodes {
			references(child, dotIsRoot, visit)
		}
	case *parse.ActionNode:
		references(n.Pipe, dotIsRoot, visit)
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			for _, argument := range command.Args {
				references(argument, dotIsRoot, visit)
			}
		}
	case *parse.IfNode:
		branch(&n.BranchNode, false)
	case *parse.WithNode:
		branch(&n.BranchNode, true)
	case *parse.RangeNode:
		branch(&n.BranchNode, true)
	case *parse.FieldNode:
		if dotIsRoot {
			visit(n.Ident)
		}
	case *parse.VariableNode:
		if len(n.Ident) > 1 && n.Ident[0] == "$" {
			visit(n.Ident[1:])
		}
	}
}
