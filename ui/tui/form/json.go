package form

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// indent lays out valid JSON, keeping its order and its digits.
func indent(value json.RawMessage) string {
	var text bytes.Buffer
	_ = json.Indent(&text, value, "", "  ") // fields hold only valid JSON
	return text.String()
}

func compact(value json.RawMessage) json.RawMessage {
	var text bytes.Buffer
	_ = json.Compact(&text, value) // fields hold only valid JSON
	return text.Bytes()
}

// syntaxProblem says where text stops being JSON, or is empty if it is JSON.
func syntaxProblem(text string) string {
	syntax, broken := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !broken {
		return ""
	}
	return fmt.Sprintf("is not JSON at line %d: %v", strings.Count(text[:max(0, syntax.Offset-1)], "\n")+1, syntax)
}
