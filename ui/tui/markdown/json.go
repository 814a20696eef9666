package markdown

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// JSON draws a JSON text indented, in its own order. What is not JSON is drawn as it is.
func JSON(t *theme.Theme, data []byte, width int) []string {
	var indented bytes.Buffer
	if err := json.Indent(&indented, bytes.TrimSpace(data), "", "  "); err != nil {
		return kit.Break(safe.Text(string(data)), width)
	}
	return kit.Break(colourJSON(t, safe.Text(indented.String())), width)
}

// colourJSON is much faster than a general lexer, which matters for large results.
func colourJSON(t *theme.Theme, text string) string {
	const punctuation = "{}[],: \t\n"
	var styled strings.Builder
	styled.Grow(2 * len(text))
	for text != "" {
		end, style := 1, theme.Style("")
		switch {
		case text[0] == '"':
			if end, style = stringEnd(text), t.Text; strings.HasPrefix(text[end:], ":") {
				style = t.Name
			}
		case strings.IndexByte(punctuation, text[0]) < 0:
			if end, style = strings.IndexAny(text, punctuation), t.Number; end < 0 {
				end = len(text)
			}
		}
		styled.WriteString(style.Render(text[:end]))
		text = text[end:]
	}
	return styled.String()
}

func stringEnd(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		case '\n':
			return i
		}
	}
	return len(text)
}
