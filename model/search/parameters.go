package search

import (
	"strings"

	"github.com/patchbay-mcp/patchbay/model/schema"
)

// eachParameterText visits a schema's property names, descriptions and choices. It
// looks only at strings and their neighbours, which is many times faster than
// parsing and needs no whole or valid schema.
func eachParameterText(raw []byte, visit func(text string)) {
	var keyword string
	for rest := string(raw); ; {
		var quoted string
		if quoted, rest = cutString(rest); quoted == "" {
			return
		}
		text := quoted[1 : len(quoted)-1]
		if strings.Contains(text, `\`) {
			text = schema.Plain([]byte(quoted))
		}
		value, isName := strings.CutPrefix(skipSpace(rest), ":")
		switch {
		case !isName && (keyword == "description" || keyword == "enum" || keyword == "const"):
			visit(text)
		case isName && strings.HasPrefix(skipSpace(value), "{") && !holdsSchemas(text):
			visit(text)
		}
		if isName {
			keyword = text
		}
	}
}

func holdsSchemas(keyword string) bool {
	switch keyword {
	case "properties", "items", "additionalProperties", "patternProperties", "propertyNames", "$defs", "definitions", "default":
		return true
	}
	return false
}

func skipSpace(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

// cutString returns the next JSON string with its quotes, or "", and what follows it.
func cutString(text string) (quoted, rest string) {
	start := strings.IndexByte(text, '"')
	for i := start + 1; start >= 0 && i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[start : i+1], text[i+1:]
		}
	}
	return "", ""
}
