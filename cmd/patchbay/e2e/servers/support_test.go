//go:build unix

package servers

import (
	"io"
	"net"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("the output lacks %q:\n%.3000s", part, text)
		}
	}
}

// serve runs a server until the test ends, and returns its address once it
// listens. PORT in the arguments and in the environment is a free port.
func serve(t *testing.T, home *e2e.Home, program string, args ...string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address, port := listener.Addr().String(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	must(t, listener.Close())

	command := home.Program(program, args...)
	for i, arg := range args {
		command.Args[i+1] = strings.ReplaceAll(arg, "PORT", port)
	}
	command.Env = append([]string{"PORT=" + port}, command.Env...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err = command.StdinPipe() // some leave at the end of their input
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
	})
	e2e.Eventually(t, program+" listens", func() bool {
		socket, err := net.Dial("tcp", address)
		return err == nil && socket.Close() == nil
	})
	return address
}

// onTerminal runs patchbay with lines typed for its questions, and returns all that it shows.
func onTerminal(t *testing.T, home *e2e.Home, typed string, args ...string) string {
	t.Helper()
	command := home.Command(args...)
	terminal, err := pty.Start(command)
	must(t, err)
	defer func() { _ = terminal.Close() }()
	_, err = io.WriteString(terminal, typed)
	must(t, err)
	shown, _ := io.ReadAll(terminal) // a terminal ends with an error
	if err := command.Wait(); err != nil {
		t.Fatalf("patchbay %v: %v\n%s", args, err, shown)
	}
	return string(shown)
}
