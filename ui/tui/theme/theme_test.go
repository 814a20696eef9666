package theme_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

func TestRolesStayApartInATerminalOf256Colours(t *testing.T) {
	for name, th := range map[string]*theme.Theme{"dark": theme.Dark(), "light": theme.Light()} {
		roles := map[string]string{}
		for role, style := range map[string]theme.Style{
			"muted": th.Muted, "border": th.Border, "accent": th.Accent, "good": th.Good, "warn": th.Warn, "bad": th.Bad, "code": th.Code, "keyword": th.Keyword,
		} {
			var shown strings.Builder
			if _, err := (&colorprofile.Writer{Forward: &shown, Profile: colorprofile.ANSI256}).WriteString(string(style)); err != nil {
				t.Fatal(err)
			}
			if other, taken := roles[shown.String()]; taken {
				t.Errorf("in the %s theme, %s looks like %s", name, role, other)
			}
			roles[shown.String()] = role
			var index int
			if _, err := fmt.Sscanf(shown.String(), "\x1b[38;5;%dm", &index); err != nil {
				t.Fatal(err)
			}
			const cube, greys, diagonal = 16, 232, 43
			if grey := index >= greys || (index-cube)%diagonal == 0; grey != (role == "muted" || role == "border") {
				t.Errorf("in the %s theme, %s becomes colour %d", name, role, index)
			}
		}
	}
}
