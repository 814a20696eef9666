//go:build unix

package child

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
)

func shell(t *testing.T, script string) (command *exec.Cmd, output *os.File) {
	t.Helper()
	command, err := Command(model.Launch{Expanded: model.Entry{Cwd: "/"}, Environ: []string{"PATH=/usr/bin:/bin"}}, "sh", "-c", script)
	if err != nil {
		t.Fatal(err)
	}
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = output.Close(), input.Close() })
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	command.Stdout = input
	return command, output
}

// awaitUp waits for the script's first line. From then on its output ends when all its processes have.
func awaitUp(t *testing.T, command *exec.Cmd, output *os.File) {
	t.Helper()
	if _, err := io.ReadFull(output, make([]byte, len("up\n"))); err != nil {
		t.Fatal(err)
	}
	_ = command.Stdout.(*os.File).Close()
}

// stubborn starts a wrapper whose child ignores the end of input and SIGTERM.
// Its output ends only when both are gone.
func stubborn(t *testing.T, watchdog *Watchdog, prefix string) (output *os.File, end func()) {
	t.Helper()
	command, output := shell(t, `trap '' TERM; `+prefix+` sh -c 'echo up; exec sleep 120' & wait`)
	endGroup, err := watchdog.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	awaitUp(t, command, output)
	return output, func() { endGroup(exited) }
}

func awaitGone(t *testing.T, output *os.File) {
	t.Helper()
	if _, err := io.ReadAll(output); err != nil {
		t.Fatalf("a process is left: %v", err)
	}
}

func TestWatchdogEndsWhatIsLeft(t *testing.T) {
	t.Parallel()
	var watchdog Watchdog
	defer watchdog.Close()
	first, _ := stubborn(t, &watchdog, "env -i")
	closed, end := stubborn(t, &watchdog, "")
	last, _ := stubborn(t, &watchdog, "env -i")
	end()
	awaitGone(t, closed)

	// The shell sees the same end of input when patchbay is killed.
	watchdog.Close()
	awaitGone(t, first)
	awaitGone(t, last)
}

func TestWatchdogFindsADescendantThatLeftTheGroup(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("setsid"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs setsid and /proc")
	}
	var watchdog Watchdog
	output, end := stubborn(t, &watchdog, "setsid")
	end()
	watchdog.Close()
	awaitGone(t, output)
}

func TestProgramIsFoundOnTheServersOwnPath(t *testing.T) {
	folder := t.TempDir()
	if err := os.Symlink("/bin/sh", folder+"/own-shell"); err != nil {
		t.Fatal(err)
	}
	for name, path := range map[string]string{"own-shell": folder, "./own-shell": ""} {
		command, err := Command(model.Launch{Expanded: model.Entry{Cwd: folder}, Environ: []string{"PATH=" + path}}, name)
		if err != nil || !strings.HasPrefix(command.Path, folder) {
			t.Errorf("%s gave %v, %v", name, command, err)
		}
	}
}

func TestRunLeavesAnAgentAlone(t *testing.T) {
	t.Parallel()
	// The agent outlasts the time in which a watchdog would have ended it.
	command, output := shell(t, `(sleep 2; echo alive) & echo up`)
	if err := Run(t.Context(), command); err != nil {
		t.Fatal(err)
	}
	awaitUp(t, command, output)
	if said, err := io.ReadAll(output); string(said) != "alive\n" {
		t.Errorf("the agent said %q, %v", said, err)
	}
}
