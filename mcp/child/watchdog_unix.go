//go:build unix

package child

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// A server gets this long to leave after the end of its input, and again after SIGTERM.
const leaveGrace = 700 * time.Millisecond

// watchdogScript reads "+ GROUP" and "- GROUP" until patchbay is gone, however
// it went, and then ends what is left. Where there is a /proc it also finds the
// descendants that left their group, by the variable in $1 that they inherited.
const watchdogScript = `trap '' HUP INT TERM
left=' '
while read -r change group; do
	case $change in
	+) left="$left-$group " ;;
	-) left="${left%% -$group *} ${left#* -$group }" ;;
	esac
done
linger() {
	for pause in 0.02 0.08 0.2 0.2 0.2; do
		alive=
		for target in $left; do kill -s 0 -- "$target" && alive="$alive $target"; done
		left=$alive
		[ -n "$left" ] || return
		sleep $pause
	done
}
for signal in TERM KILL; do
	linger
	for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do
		file=${file#/proc/}
		left="$left ${file%/environ}"
	done
	[ -n "$left" ] || exit
	kill -s $signal -- $left
done`

// Watchdog sees to it that no server outlives patchbay, even after SIGKILL.
// One shell, started with the first server, serves all. The zero value is ready to use.
type Watchdog struct {
	mu    sync.Mutex
	mark  string         // NAME=value, in the environment of every server
	shell io.WriteCloser // nil until the first server starts
}

// Start runs a server in a session of its own, away from the terminal. Calling
// end, after its input is closed, blocks until the whole group is gone.
func (w *Watchdog) Start(command *exec.Cmd) (end func(exited <-chan struct{}), err error) {
	command.Env = append(command.Env, w.marker())
	release, err := w.start(command)
	if err != nil {
		return nil, err
	}
	return func(exited <-chan struct{}) {
		endGroup(command.Process.Pid, exited)
		release()
	}, nil
}

// Run runs a short-lived program away from the terminal. Its whole group ends
// with ctx or with patchbay, but an agent that it leaves behind on finishing stays.
func Run(ctx context.Context, command *exec.Cmd) error {
	var w Watchdog
	defer w.Close()
	release, err := w.start(command)
	if err != nil {
		return err
	}
	defer release()
	defer context.AfterFunc(ctx, func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) })()
	return command.Wait()
}

// start has the new process group watched until release is called.
func (w *Watchdog) start(command *exec.Cmd) (release func(), err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	group := command.Process.Pid
	shell, err := w.watch(group)
	if err != nil {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = command.Wait()
		return nil, fmt.Errorf("starting its watchdog: %w", err)
	}
	return func() { fmt.Fprintln(shell, "-", group) }, nil
}

func (w *Watchdog) marker() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lockedMarker()
}

// lockedMarker is never empty, or the shell would find it in every process.
func (w *Watchdog) lockedMarker() string {
	if w.mark == "" {
		w.mark = "PATCHBAY_WATCHDOG=" + rand.Text()
	}
	return w.mark
}

// watch returns the input of the shell that has taken on the group.
func (w *Watchdog) watch(group int) (io.Writer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shell != nil {
		if _, err := fmt.Fprintln(w.shell, "+", group); err == nil {
			return w.shell, nil
		}
	}
	shell := exec.Command("/bin/sh", "-c", watchdogScript, "patchbay-watchdog", w.lockedMarker())
	shell.Dir, shell.Env = "/", []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		return nil, err
	}
	go func() { _ = shell.Wait() }()
	w.shell = input
	_, err = fmt.Fprintln(input, "+", group)
	return input, err
}

// Close has every server that is left ended, and does not wait for that.
func (w *Watchdog) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.shell != nil {
		_ = w.shell.Close() // it may have died
		w.shell, w.mark = nil, ""
	}
}

func endGroup(group int, exited <-chan struct{}) {
	select {
	case <-exited:
	case <-time.After(leaveGrace):
	}
	if syscall.Kill(-group, syscall.SIGTERM) == nil {
		time.Sleep(leaveGrace)
		_ = syscall.Kill(-group, syscall.SIGKILL) // it has usually left
	}
}
