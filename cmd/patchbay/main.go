// Patchbay is a terminal workbench for the Model Context Protocol.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/patchbay-mcp/patchbay/mcp/transport"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// release is set by the release build.
var release string

// A goroutine that waits for a child process keeps its processor until the runtime
// notices, up to 10 ms later. On two cores, a server and the watchdog would hold both.
const minProcessors = 4

func main() {
	transport.SandboxMain()
	if runtime.GOMAXPROCS(0) < minProcessors {
		runtime.GOMAXPROCS(minProcessors)
	}
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, env: os.Environ(), masker: &safe.Masker{}}
	err := a.rootCommand().ExecuteContext(ctx)
	if err != nil && !errors.Is(err, errReported) {
		message := safe.Text(a.masker.String(err.Error()))
		if model.FaultOf(err) == model.FaultInterrupted {
			message = "interrupted"
		}
		fmt.Fprintln(a.stderr, "patchbay: "+message)
	}
	return exitCode(err)
}

// errReported is a failure that the command's own output has already shown.
var errReported = errors.New("failed")

func exitCode(err error) int {
	switch model.FaultOf(err) {
	case model.FaultFailed:
		return 1
	case model.FaultUsage:
		return 2
	case model.FaultNeedsUser:
		return 3
	case model.FaultInterrupted:
		return 130
	}
	return 0
}

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}
