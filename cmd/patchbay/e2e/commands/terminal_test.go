//go:build unix

package commands

import (
	"testing"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e/screen"
	"github.com/patchbay-mcp/patchbay/model"
)

func TestFormOnATerminal(t *testing.T) {
	home, _ := demoHome(t, model.APIChat, reviewing)
	terminal := screen.Start(t, home.Command("mcp", "call", "deployer", "deploy", "name=prod-vpc"), 140, 30)
	for _, step := range [][2]string{
		{"Strategy (", "blue-green"}, {"Replicas (", "40"}, {"must be at most 9", "4"}, {"Notify (", ""}, {"Roll back", ""}, {"Send it?", "y"},
	} {
		terminal.See(step[0])
		terminal.Type(step[1] + "\r")
	}
	terminal.See("blue-green, 4 replicas")
}
