package markdown_test

import (
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/markdown"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

func TestALongJSONLineKeepsItsIndent(t *testing.T) {
	got := kit.Strip(strings.Join(markdown.JSON(theme.Dark(), []byte(`["abcdefghij"]`), 10), "\n"))
	if want := "[\n  \"abcdefg\n  hij\"\n]"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestJSONIsIndentedOnlyUpToTheNestingLimit(t *testing.T) {
	for depth, indented := range map[int]bool{model.MaxNesting: true, model.MaxNesting + 1: false} {
		text := strings.Repeat(`["]",`, depth) + "0" + strings.Repeat("]", depth)
		if lines := markdown.JSON(theme.Dark(), []byte(text), 10_000); len(lines) > 1 != indented {
			t.Errorf("%d levels take %d lines", depth, len(lines))
		}
	}
}
