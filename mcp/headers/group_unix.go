//go:build unix

package headers

import (
	"os/exec"
	"syscall"
)

// cancelAsGroup makes cancellation end the command's children too. In a session
// of its own, the command cannot draw a prompt on patchbay's terminal either.
func cancelAsGroup(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
