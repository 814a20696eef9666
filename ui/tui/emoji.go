package tui

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// levelEmoji keeps borders straight on a terminal that measures code points, where
// layout measures graphemes. An emoji that would come out narrow is padded, and a
// compound one, which would come out wide, is reduced to its first picture.
func levelEmoji(line string) string {
	// Only these begin a presentation selector, a joiner and a skin tone.
	if !strings.Contains(line, "\ufe0f") && !strings.Contains(line, "\u200d") && !strings.Contains(line, "\xf0\x9f\x8f") {
		return line
	}
	var level strings.Builder
	for line != "" {
		cluster, want := ansi.FirstGraphemeCluster(line, ansi.GraphemeWidth)
		line = line[len(cluster):]
		if first, size := utf8.DecodeRuneInString(cluster); want == 2 && size < len(cluster) {
			if ansi.StringWidthWc(cluster) > want {
				cluster = string(first)
			}
			cluster += kit.Spaces(want - ansi.StringWidthWc(cluster))
		}
		level.WriteString(cluster)
	}
	return level.String()
}
