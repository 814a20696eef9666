package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

const (
	meterArgument = "meter"
	// runLimit ends a run that hangs.
	runLimit = time.Minute
	// stopGrace is how long a run has to leave once it is told to.
	stopGrace = 3 * time.Second
)

// meterMain, in a process started as "meter FILE PROGRAM ARG…", runs the program
// and writes its cost to the file. It needs a small process of its own, since
// Linux starts a child's peak memory at that of its parent.
func meterMain() {
	if len(os.Args) > 3 && os.Args[1] == meterArgument {
		code, err := meter(os.Args[2], os.Args[3], os.Args[4:])
		if err != nil {
			fmt.Fprintln(os.Stderr, "meter:", err)
		}
		os.Exit(code)
	}
}

func meter(report, program string, args []string) (code int, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, stopGrace
	start := time.Now()
	if err := command.Run(); command.ProcessState == nil {
		return 1, err
	}
	text, err := json.Marshal(sample{time.Since(start), peakMemory(command.ProcessState)})
	if err != nil {
		return 1, err
	}
	return command.ProcessState.ExitCode(), os.WriteFile(report, text, 0o600)
}
