package markdown

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Result draws text whose type nobody has declared: as Markdown if it reads so, and else as [Verbatim] does.
func Result(t *theme.Theme, text string, width int) []string {
	// These marks are rare in plain output. Rendering a listing or a log would reflow it.
	marks := []string{"```", "## ", "|--", "| --"}
	if slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(text, mark) || strings.Contains(text, "\n"+mark) }) {
		return Render(t, text, width)
	}
	return Verbatim(t, text, width)
}

// Verbatim draws text inert with all its marks, and lays it out if it is JSON.
func Verbatim(t *theme.Theme, text string, width int) []string {
	if json.Valid([]byte(text)) {
		return JSON(t, []byte(text), width)
	}
	return kit.Wrap(safe.Text(text), width)
}
