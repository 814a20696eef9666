// Package skill reads SKILL.md: YAML frontmatter, then instructions in Markdown.
package skill

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"github.com/patchbay-mcp/patchbay/model"
)

// MaxFrontmatterBytes bounds the YAML of one skill, which may come from any server.
const MaxFrontmatterBytes = 16 << 10

// Document is a parsed SKILL.md.
type Document struct {
	// Name is empty if the frontmatter gives none.
	Name string
	// Description is the body's first line if the frontmatter gives none.
	Description string
	Body        string
	// AllowedTools is what the file asks for. Whether it gets them is the caller's decision.
	AllowedTools []string
	// Frontmatter is all of it as a JSON object, which is empty if there is none.
	Frontmatter json.RawMessage
}

// Local is a skill from a file on this machine.
type Local struct {
	model.Skill
	Body string
}

// Parse reads the text of a SKILL.md. The frontmatter may be left out.
func Parse(text []byte) (Document, error) {
	front, body, err := split(strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n"))
	if err != nil {
		return Document{}, err
	}
	members, err := decode(front)
	if err != nil {
		return Document{}, err
	}
	document := Document{Body: strings.TrimSpace(body)}
	if document.Frontmatter, err = json.Marshal(members); err != nil {
		return Document{}, fmt.Errorf("the frontmatter has a value that JSON cannot hold; put it in quotes: %w", err)
	}
	for key, value := range members {
		switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(key)) {
		case "name":
			document.Name = strings.Join(texts(value), " ")
		case "description":
			document.Description = strings.Join(texts(value), " ")
		case "allowedtools":
			document.AllowedTools = splitRules(strings.Join(texts(value), ","))
		}
	}
	if document.Description == "" {
		line, _, _ := strings.Cut(document.Body, "\n")
		document.Description = strings.Trim(line, "# \t")
	}
	return document, nil
}

// split cuts text at its frontmatter, which keeps its place among the lines for the sake of messages.
func split(text string) (front, body string, err error) {
	start := strings.TrimLeft(text, " \t\n")
	first, rest, _ := strings.Cut(start, "\n")
	if strings.HasPrefix(first, "---\r") {
		return "", "", errors.New("its lines end in a bare CR; save it with LF or CRLF")
	}
	if strings.TrimSpace(first) != "---" {
		return "", text, nil
	}
	length := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			above := strings.Count(text[:len(text)-len(rest)], "\n")
			return strings.Repeat("\n", above) + rest[:length], rest[length+len(line):], nil
		}
		length += len(line)
	}
	return "", "", errors.New("the frontmatter is never closed; end it with a line of ---")
}

func decode(front string) (members map[string]any, err error) {
	if len(front) > MaxFrontmatterBytes {
		return nil, fmt.Errorf("the frontmatter is larger than the limit of %d KiB; move text into the body", MaxFrontmatterBytes>>10)
	}
	if err := checkTokens(lexer.Tokenize(front)); err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal([]byte(front), &members); err != nil {
		return nil, fmt.Errorf("the frontmatter is not a YAML mapping: %s; write each line as key: value, with a plain space, and put a value that holds a colon in quotes", yaml.FormatError(err, false, false))
	}
	if members == nil {
		members = map[string]any{}
	}
	return members, nil
}

// checkTokens refuses the YAML whose cost is out of proportion to its size.
func checkTokens(tokens token.Tokens) error {
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case token.AliasType, token.AnchorType, token.TagType:
			return fmt.Errorf("line %d of the frontmatter has a YAML alias, anchor or tag; put a value that begins with *, & or ! in quotes", t.Position.Line)
		case token.SequenceStartType, token.MappingStartType:
			if depth++; depth > model.MaxNesting {
				return fmt.Errorf("the frontmatter is nested more than %d levels deep", model.MaxNesting)
			}
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
	}
	return nil
}

// texts returns a scalar, or the scalars of a list.
func texts(value any) []string {
	switch value := value.(type) {
	case nil, map[string]any:
		return nil
	case []any:
		var all []string
		for _, item := range value {
			all = append(all, texts(item)...)
		}
		return all
	}
	return []string{strings.TrimSpace(fmt.Sprint(value))}
}

// splitRules cuts at commas and space, but not inside brackets: the * in
// another host's "Bash(git * main)" must not become a rule of its own.
func splitRules(text string) []string {
	var rules []string
	depth, from := 0, 0
	for i, r := range text + "," {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth = max(0, depth-1)
		case depth == 0 && (r == ',' || r < unicode.MaxASCII && unicode.IsSpace(r)):
			if i > from {
				rules = append(rules, text[from:i])
			}
			from = i + 1
		}
	}
	return rules
}
