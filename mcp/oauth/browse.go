package oauth

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/pkg/browser"

	"github.com/patchbay-mcp/patchbay/mcp/headers"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// openerGrace is how long the system's opener has to fail. Some run for as long as the browser.
const openerGrace = 300 * time.Millisecond

// silenceOpener keeps the opener's output off the screen and out of protocols on stdout.
var silenceOpener = sync.OnceFunc(func() { browser.Stdout, browser.Stderr = nil, nil })

// Browse opens an http or https address with $BROWSER, else with the system's
// browser. It prints nothing, and does not wait for the browser to end.
func Browse(env model.Environment, address string) error {
	if headers.ParseWeb(address) == nil {
		return errors.New("only http and https addresses are opened")
	}
	if choice := env.Get("BROWSER"); choice != "" {
		return browseWith(choice, env, address)
	}
	if runtime.GOOS == "linux" && env.Get("DISPLAY")+env.Get("WAYLAND_DISPLAY")+env.Get("WSL_DISTRO_NAME") == "" {
		return errors.New("this session has no display")
	}
	silenceOpener()
	opened := make(chan error, 1)
	go func() { opened <- browser.OpenURL(address) }()
	select {
	case err := <-opened:
		if err != nil {
			return fmt.Errorf("no browser opened: %w", err)
		}
	case <-time.After(openerGrace):
	}
	return nil
}

// browseWith starts the first that it can of $BROWSER as a path, as a command
// line, and as a list of command lines.
func browseWith(choice string, env model.Environment, address string) error {
	candidates := [][]string{{choice}}
	for _, line := range append([]string{choice}, filepath.SplitList(choice)...) {
		if words, err := schema.Split(line); err == nil && len(words) > 0 {
			candidates = append(candidates, words)
		}
	}
	var err error
	for _, words := range candidates {
		command := exec.Command(words[0], withAddress(words[1:], address)...)
		command.Env = env
		if err = command.Start(); err == nil {
			go func() { _ = command.Wait() }()
			return nil
		}
	}
	return fmt.Errorf("$BROWSER did not start: %w", err)
}

// withAddress puts the address in place of an argument %s, or else last. It is
// always an argument of its own, never part of one that a shell might read.
func withAddress(arguments []string, address string) []string {
	if i := slices.Index(arguments, "%s"); i >= 0 {
		return slices.Replace(slices.Clone(arguments), i, i+1, address)
	}
	return append(slices.Clone(arguments), address)
}
