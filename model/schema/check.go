package schema

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxProblems = 100
	// maxListed is how many choices or alternatives a message names.
	maxListed       = 20
	messageRequired = "is required"
)

// Problem is one way in which a value breaks a schema.
type Problem struct {
	// Path leads to the value, by member names and array indexes.
	Path    []string
	Message string
}

func (p Problem) Error() string {
	if len(p.Path) == 0 {
		return p.Message
	}
	return strings.Join(p.Path, ".") + " " + p.Message
}

// Check lists the problems of a value that can be shown beside a field. It misses
// those of rarer keywords, and never finds one in a value that the schema allows.
func (n *Node) Check(value json.RawMessage) []Problem {
	c := &checker{doc: read(value), patterns: map[string]*regexp.Regexp{}}
	if c.doc.root == nil {
		return []Problem{{Message: "is not JSON"}}
	}
	problems := c.check(n, c.doc.root, 0)
	if c.doc.exhausted() {
		return nil
	}
	return problems
}

type checker struct {
	doc *document
	// patterns holds nil for one that Go cannot compile.
	patterns map[string]*regexp.Regexp
}

// check gives paths from value down.
func (c *checker) check(n *Node, value *tree, depth int) []Problem {
	if n == nil || depth > maxDepth || !c.doc.spend(stepWork) || n.Nullable && value.isNull() {
		return nil
	}
	r := n.rule
	if r == nil {
		r = &rule{own: *n}
	}
	if message := c.complaint(&r.own, value); message != "" {
		return []Problem{{Message: message}}
	}
	problems := slices.Concat(c.checkMembers(&r.own, value, depth), c.checkItems(&r.own, value, depth))
	for _, part := range r.all {
		problems = add(problems, c.check(part, value, depth+1))
	}
	for _, group := range r.alternatives {
		problems = add(problems, c.checkOneOf(n, group, value, depth))
	}
	return problems
}

// add appends the problems that are new, each below the steps.
func add(problems, more []Problem, steps ...string) []Problem {
	for _, next := range more[:min(len(more), max(maxProblems-len(problems), 0))] {
		next.Path = slices.Concat(steps, next.Path)
		if !slices.ContainsFunc(problems, func(p Problem) bool { return p.Message == next.Message && slices.Equal(p.Path, next.Path) }) {
			problems = append(problems, next)
		}
	}
	return problems
}

func (c *checker) checkMembers(n *Node, value *tree, depth int) (problems []Problem) {
	if !value.begins('{') || !c.doc.spend(stepWork/4*(len(n.Properties)+len(n.required))) {
		return nil
	}
	missing := []Problem{{Message: messageRequired}}
	for _, name := range n.required {
		if value.get(name) == nil {
			problems = add(problems, missing, name)
		}
	}
	for _, property := range n.Properties {
		if member := value.get(property.Name); member != nil {
			problems = add(problems, c.check(property.Node, member, depth+1), property.Name)
		} else if property.Required {
			problems = add(problems, missing, property.Name)
		}
	}
	return problems
}

func (c *checker) checkItems(n *Node, value *tree, depth int) (problems []Problem) {
	if n.Items == nil {
		return nil
	}
	for i, item := range value.items() {
		if c.doc.exhausted() || len(problems) == maxProblems {
			break
		}
		if found := c.check(n.Items, item, depth+1); found != nil {
			problems = add(problems, found, strconv.Itoa(i))
		}
	}
	return problems
}

// checkOneOf reports, if no alternative fits, on the one that comes nearest.
func (c *checker) checkOneOf(n *Node, group []*Node, value *tree, depth int) []Problem {
	var near [][]Problem
	var first []Problem
	for _, option := range group {
		problems := c.check(option, value, depth+1)
		if problems == nil {
			return nil
		}
		if first == nil {
			first = problems
		}
		if option.takesKind(value) {
			near = append(near, problems)
		}
	}
	// The merged node words a wrong kind or choice for all alternatives at once.
	if message := c.complaint(&Node{Kind: n.Kind, Kinds: n.Kinds, Choices: n.Choices}, value); message != "" {
		return []Problem{{Message: message}}
	}
	if near == nil {
		return first
	}
	if needs := missingOneOf(near); len(needs) > 1 {
		return []Problem{{Message: "needs " + list(needs, " or ")}}
	}
	return slices.MinFunc(near, func(a, b []Problem) int { return cmp.Compare(len(a), len(b)) })
}

// missingOneOf names the members that each alternative lacks, if that is all that is wrong.
func missingOneOf(failures [][]Problem) (needs []string) {
	for _, problems := range failures[:min(len(failures), maxListed)] {
		var names []string
		for _, problem := range problems {
			if problem.Message != messageRequired {
				return nil
			}
			names = append(names, strings.Join(problem.Path, "."))
		}
		needs = include(needs, strings.Join(names, " and "))
	}
	return needs
}

func list(words []string, separator string) string {
	if len(words) > maxListed {
		words = append(words[:maxListed:maxListed], "…")
	}
	return strings.Join(words, separator)
}
