package pipeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// Recorded is a call that was made by hand.
type Recorded struct {
	Tool      string // public
	Arguments json.RawMessage
	Text      string
	IsError   bool
}

const expectedLength = 80

// FromCalls writes a pipeline that repeats the calls, and expects the start of each result again.
func FromCalls(calls []Recorded) []byte {
	var file bytes.Buffer
	file.WriteString("version: " + formatVersion + "\nsteps:\n")
	for _, call := range calls {
		fmt.Fprintf(&file, "  - call: %s\n", schema.Quote(call.Tool))
		if len(schema.ParseMembers(call.Arguments)) > 0 {
			fmt.Fprintf(&file, "    with: %s\n", flow(call.Arguments))
		}
		var expectations []string
		if line := stableStart(call.Text); line != "" {
			expectations = append(expectations, "contains: "+literal(line))
		}
		if call.IsError {
			expectations = append(expectations, "isError: true")
		}
		if expectations != nil {
			fmt.Fprintf(&file, "    expect: {%s}\n", strings.Join(expectations, ", "))
		}
	}
	return file.Bytes()
}

// stableStart picks the first line that says something and names no artifact, whose id changes each time.
func stableStart(text string) string {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(strings.Trim(line, "{}[],")) > 0 && !strings.Contains(line, "artifact") {
			runes := []rune(line)
			return string(runes[:min(len(runes), expectedLength)])
		}
	}
	return ""
}

// flow writes a JSON value in YAML's flow style.
func flow(value json.RawMessage) string {
	var parts []string
	switch value = bytes.TrimSpace(value); value[0] {
	case '{':
		for _, member := range schema.ParseMembers(value) {
			parts = append(parts, string(safe.JSON(schema.Quote(member.Name)))+": "+flow(member.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case '[':
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items) // it was sent, so it is valid
		for _, item := range items {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case '"':
		return literal(schema.Plain(value))
	}
	return string(value)
}

// literal quotes text so that neither YAML nor the template acts on it.
func literal(text string) string {
	return string(safe.JSON(schema.Quote(strings.ReplaceAll(text, "{{", "{{`{{`}}"))))
}
