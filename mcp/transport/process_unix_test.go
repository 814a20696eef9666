//go:build unix

package transport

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

func TestMain(m *testing.M) {
	SandboxMain()
	os.Exit(m.Run())
}

func shell(script string) model.Launch {
	return model.Launch{
		Expanded: model.Entry{Command: "sh", Args: []string{"-c", script}, Cwd: "/"},
		Environ:  []string{"PATH=/usr/bin:/bin"},
	}
}

// stubborn starts a wrapper whose child ignores the end of input and SIGTERM.
// Its output ends only when both are gone.
func stubborn(t *testing.T, watchdog *Watchdog, prefix string) (output *os.File, end func()) {
	t.Helper()
	command, err := commandFor(shell(`trap '' TERM; ` + prefix + ` sh -c 'echo up; exec sleep 120' & wait`))
	if err != nil {
		t.Fatal(err)
	}
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer closeAll(input)
	t.Cleanup(func() { closeAll(output) })
	command.Stdout = input
	endGroup, err := watchdog.start(command)
	if err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait()
		close(exited)
	}()
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadFull(output, make([]byte, len("up\n"))); err != nil {
		t.Fatal(err)
	}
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
		command, err := commandFor(model.Launch{Expanded: model.Entry{Command: name, Cwd: folder}, Environ: []string{"PATH=" + path}})
		if err != nil || !strings.HasPrefix(command.Path, folder) {
			t.Errorf("%s gave %v, %v", name, command, err)
		}
	}
}
