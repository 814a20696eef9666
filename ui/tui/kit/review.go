package kit

import (
	"cmp"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

// Review draws, inert and without dropping a space, all that a person needs in order to trust a server.
func Review(t *theme.Theme, review model.Review, width int) (lines []string) {
	const labelWidth = 11 // that of [plain.Review]
	diff := review.Diff
	review.Diff = ""
	for row := range strings.Lines(plain.Review(review)) {
		label, value := strings.TrimSpace(row[:labelWidth]), strings.TrimSuffix(row[labelWidth:], "\n")
		if label == "Command" || label == "URL" || label == "Helper" {
			value = t.Warn.Render(value)
		}
		lines = append(lines, Hang(t.Muted.Render(Fit(label, labelWidth)), Spaces(labelWidth), Break(value, width-labelWidth))...)
	}
	if review.Sandbox != nil {
		lines = append(lines, Field(t, "Sandbox", "if chosen, "+Sandbox(review.Sandbox), labelWidth, width)...)
	}
	if diff != "" {
		lines = append(lines, "", t.Warn.Render("! Changed since it was approved"))
		lines = append(lines, Diff(t, plain.Diff(diff), width)...)
	}
	return lines
}

// Sandbox words, inert, what a confined server may reach.
func Sandbox(box *model.Sandbox) string {
	network := "no network"
	if box.Network {
		network = "network"
	}
	list := func(folders []string) string { return cmp.Or(strings.Join(folders, ", "), "nothing of yours") }
	return safe.Reveal("reads " + list(box.Read) + "; writes " + list(box.Write) + "; " + network)
}
