package headless

import (
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

// narrate words an event for the [Transcript] format.
func narrate(event model.Event) string {
	switch e := event.(type) {
	case model.ModelChosen:
		if e.Scripted {
			return "model: " + e.Ref + " (scripted: its replies are fixed, and the servers and calls are real)\n"
		}
	case model.ServerStatus:
		if e.State == model.StateConnected {
			return safe.Line(fmt.Sprintf("● %s connected", e.Name)) + "\n"
		}
	case model.UserSaid:
		return "\n› " + safe.Text(e.Text) + "\n\n"
	case model.TextDelta:
		return safe.Text(e.Text)
	case model.ModelSaid:
		if e.Message.Text != "" {
			return "\n\n"
		}
	case model.Call:
		return fmt.Sprintf("→ %s %s\n", plain.Subject(e.Server, e.Tool), safe.Line(string(e.Arguments)))
	case model.Progress:
		return "  " + plain.Progress(e) + "\n"
	case model.CallEnded:
		first, _, _ := strings.Cut(e.Text, "\n")
		return fmt.Sprintf("  %s in %d ms: %s\n\n", e.Status, e.Elapsed, safe.Line(first))
	}
	return ""
}
