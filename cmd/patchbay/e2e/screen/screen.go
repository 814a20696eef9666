// Package screen runs the built binary on a pseudo-terminal and reads its screen
// through a terminal emulator, for tests. They skip where there is no such terminal.
package screen

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/ui/tui/question"
)

// Keys, for [Terminal.Type].
const (
	Enter     = "\r"
	Tab       = "\t"
	ShiftTab  = "\x1b[Z"
	Backspace = "\x7f"
	Up        = "\x1b[A"
	Down      = "\x1b[B"
	Right     = "\x1b[C"
	Left      = "\x1b[D"
	// Esc is in its unambiguous form, so that the next key is not taken for alt and that key.
	Esc = "\x1b[27u"
)

// Ctrl returns a letter pressed with ctrl.
func Ctrl(letter rune) string { return string(letter & 0x1f) }

// Alt returns a character pressed with alt.
func Alt(character rune) string { return "\x1b" + string(character) }

// Terminal is a window in which a program runs.
type Terminal struct {
	t       testing.TB
	command *exec.Cmd
	pty     *os.File
	changed chan struct{} // one slot: there was output
	ended   chan struct{} // closed once the program has ended

	mu       sync.Mutex
	emulator *vt.Emulator
	output   []byte
}

// Start runs a command, such as one of [e2e.Home.Command], in a window of this
// size. It is killed when the test ends.
func Start(t testing.TB, command *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	file, err := pty.StartWithSize(command, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if errors.Is(err, pty.ErrUnsupported) {
		t.Skip("this system has no pseudo-terminals")
	} else if err != nil {
		t.Fatal(err)
	}
	term := &Terminal{
		t: t, command: command, pty: file, emulator: vt.NewEmulator(width, height),
		changed: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	// The emulator blocks on a query until its reply is read.
	go func() { _, _ = io.Copy(file, term.emulator); _, _ = io.Copy(io.Discard, term.emulator) }()
	go term.read()
	t.Cleanup(func() {
		_ = command.Process.Kill() // fails if it has ended
		<-term.ended
		_ = file.Close()
		if replies, ok := term.emulator.InputPipe().(io.Closer); ok {
			_ = replies.Close()
		}
	})
	return term
}

func (term *Terminal) read() {
	defer close(term.ended)
	buffer := make([]byte, 64<<10)
	for {
		n, err := term.pty.Read(buffer)
		term.mu.Lock()
		term.output = append(term.output, buffer[:n]...)
		_, _ = term.emulator.Write(buffer[:n])
		term.mu.Unlock()
		select {
		case term.changed <- struct{}{}:
		default:
		}
		if err != nil {
			_ = term.command.Wait() // Exit reads the code
			return
		}
	}
}

// Type sends texts and keys.
func (term *Terminal) Type(keys ...string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(strings.Join(keys, "")); err != nil {
		term.t.Fatalf("type %q: %v; the screen is:\n%s", keys, err, term.Text())
	}
}

// Paste pastes a text.
func (term *Terminal) Paste(text string) { term.Type("\x1b[200~", text, "\x1b[201~") }

// Text returns what is on the screen.
func (term *Terminal) Text() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// Output returns every byte that the program has written.
func (term *Terminal) Output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return string(term.output)
}

// Cursor returns the cell of the cursor.
func (term *Terminal) Cursor() (x, y int) {
	term.mu.Lock()
	defer term.mu.Unlock()
	at := term.emulator.CursorPosition()
	return at.X, at.Y
}

// Until waits for a condition, which it tries after each output.
func (term *Terminal) Until(what string, condition func() bool) {
	term.t.Helper()
	deadline := time.After(e2e.Patience)
	for !condition() {
		select {
		case <-term.changed:
			continue
		case <-term.ended:
		case <-deadline:
		}
		if !condition() {
			term.t.Fatalf("waited in vain for %s; the screen is:\n%s", what, term.Text())
		}
	}
}

// See waits until each text, in turn, is on the screen.
func (term *Terminal) See(texts ...string) {
	term.t.Helper()
	for _, text := range texts {
		term.Until(fmt.Sprintf("%q", text), func() bool { return strings.Contains(term.Text(), text) })
	}
}

// Gone waits until a text is not on the screen.
func (term *Terminal) Gone(text string) {
	term.t.Helper()
	term.Until(fmt.Sprintf("%q to go", text), func() bool { return !strings.Contains(term.Text(), text) })
}

// Asked waits until a question that holds a text takes keys.
func (term *Terminal) Asked(text string) {
	term.t.Helper()
	// A question's frame has the mark of the focus only once it takes keys. A view's frame may have it too.
	ready := regexp.MustCompile(`╭ ▸ (Trust|Permission|Form|Open a page|Finish in the browser|Sign in|Sampling|Confirm) `)
	term.Until(fmt.Sprintf("a question with %q", text), func() bool {
		screen := term.Text()
		return strings.Contains(screen, text) && ready.MatchString(screen) && !strings.Contains(screen, question.Holding)
	})
}

// Exit waits for the program to end, and returns its exit code.
func (term *Terminal) Exit() int {
	term.t.Helper()
	select {
	case <-term.ended:
	case <-time.After(e2e.Patience):
		term.t.Fatalf("the program did not end; the screen is:\n%s", term.Text())
	}
	return term.command.ProcessState.ExitCode()
}

// Quit leaves the workbench as a user would, and fails the test unless it exits with 0.
func (term *Terminal) Quit() {
	term.t.Helper()
	term.Type(Ctrl('c'), Ctrl('c'))
	if code := term.Exit(); code != 0 {
		term.t.Errorf("the exit code is %d; the screen is:\n%s", code, term.Text())
	}
}
