//go:build !linux

package transport

import (
	"os/exec"

	"github.com/patchbay-mcp/patchbay/model"
)

// SandboxAvailable returns nil if this machine can enforce the sandbox, and otherwise why not.
func SandboxAvailable(model.Sandbox) error {
	return model.FaultUsage.Errorf("the sandbox needs Linux; run the server in a container, or remove \"sandbox\" to run it unconfined")
}

// SandboxMain does nothing where there is no sandbox.
func SandboxMain() {}

func confine(_ *exec.Cmd, sandbox model.Sandbox) error { return SandboxAvailable(sandbox) }
