package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-mcp/patchbay/mcp/child"
	"github.com/patchbay-mcp/patchbay/model"
)

// outputGrace is how long the exit of a process and the end of its output wait for each other.
const outputGrace = 500 * time.Millisecond

// process is a stdio server.
type process struct {
	command               *exec.Cmd
	stdin, stdout, stderr *os.File
	lines                 *bufio.Reader
	log                   *stderrLog

	writing chan struct{} // holds a token while a line is being written
	spoke   atomic.Bool
	exited  chan struct{}
	drained chan struct{}
	stop    func() // ends the process and its descendants, in the background
}

// commandFor prepares the process of a stdio server, confined if its entry says so.
func commandFor(launch model.Launch) (*exec.Cmd, error) {
	entry := launch.Expanded
	command, err := child.Command(launch, entry.Command, entry.Args...)
	if err == nil && entry.Sandbox != nil {
		err = confine(command, *entry.Sandbox)
	}
	return command, err
}

func openProcess(config Config) (link, error) {
	command, err := commandFor(config.Launch)
	if err != nil {
		return nil, err
	}
	p := &process{
		command: command, log: newStderrLog(config.Tap),
		writing: make(chan struct{}, 1), exited: make(chan struct{}), drained: make(chan struct{}),
	}
	end, err := p.start(config.Watchdog)
	if err != nil {
		closeAll(p.stdin, p.stdout, p.stderr)
		return nil, fmt.Errorf("cannot start %s: %w; check that the program runs in a terminal", config.Launch.Expanded.Command, err)
	}
	p.lines = bufio.NewReaderSize(p.stdout, readBuffer)
	p.stop = sync.OnceFunc(func() {
		go func() {
			end(p.exited)
			// A descendant that left the group may still hold the pipes.
			time.AfterFunc(outputGrace, func() { closeAll(p.stdout, p.stderr) })
		}()
	})
	go func() {
		defer close(p.drained)
		p.log.drain(p.stderr)
	}()
	go p.wait()
	return p, nil
}

// start uses pipes of its own, because those of exec.Cmd close at the exit, with output unread.
func (p *process) start(watchdog *child.Watchdog) (end func(exited <-chan struct{}), err error) {
	var stdin, stdout, stderr *os.File
	var errs [3]error
	stdin, p.stdin, errs[0] = os.Pipe()
	p.stdout, stdout, errs[1] = os.Pipe()
	p.stderr, stderr, errs[2] = os.Pipe()
	defer closeAll(stdin, stdout, stderr)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	p.command.Stdin, p.command.Stdout, p.command.Stderr = stdin, stdout, stderr
	return watchdog.Start(p.command)
}

func (p *process) wait() {
	_ = p.command.Wait() // ProcessState has the outcome
	close(p.exited)
	// A launcher may leave quietly, with the real server still on the pipes.
	if launcher := p.command.ProcessState.Success() && !p.spoke.Load(); !launcher {
		p.close()
	}
}

func (p *process) receive() (Packet, error) {
	packet, err := readLine(p.lines, model.MaxMessageBytes)
	if err != nil {
		return packet, p.epitaph()
	}
	p.spoke.Store(true)
	return packet, nil
}

// send leaves the writing to a goroutine, which finishes the line even after
// ctx has ended: half a line would spoil the next message.
func (p *process) send(ctx context.Context, message []byte) error {
	select {
	case p.writing <- struct{}{}:
	case <-ctx.Done():
		return Mark(context.Cause(ctx), ErrNotSent)
	}
	written := make(chan error, 1)
	go func() {
		_, err := p.stdin.Write(append(message, '\n'))
		<-p.writing
		written <- err
	}()
	select {
	case err := <-written:
		if err != nil {
			return Mark(p.epitaph(), ErrNotSent)
		}
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *process) close() {
	closeAll(p.stdin)
	p.stop()
}

// epitaph says how the process ended, once one of its pipes has closed.
func (p *process) epitaph() error {
	defer p.close()
	grace, cancel := context.WithTimeout(context.Background(), outputGrace)
	defer cancel()
	exit := &ExitError{How: "closed its end of the connection"}
	select {
	case <-p.exited:
		exit.How = fmt.Sprintf("exited with code %d", p.command.ProcessState.ExitCode())
		if !p.command.ProcessState.Exited() {
			exit.How = fmt.Sprintf("was ended (%s)", p.command.ProcessState)
		}
	case <-grace.Done():
	}
	select {
	case <-p.drained:
	case <-grace.Done():
	}
	exit.Stderr = p.log.lastLines()
	return exit
}

// ExitError is the end of a stdio server.
type ExitError struct {
	How    string // such as "exited with code 1"
	Stderr string // its last lines, masked
}

func (e *ExitError) Error() string { return e.Advise("") }

// Advise words the error with more said before the lines of stderr.
func (e *ExitError) Advise(more string) string {
	if e.Stderr == "" {
		return "the process " + e.How + more
	}
	return "the process " + e.How + more + "; its stderr ended with:\n" + e.Stderr
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // it may be nil, or closed already
	}
}
