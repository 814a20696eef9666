//go:build !unix

package headers

import "os/exec"

// cancelAsGroup leaves cancellation to end the command alone, as there are no process groups here.
func cancelAsGroup(*exec.Cmd) {}
