package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/cli"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func (a *app) hasScreen() bool { return isTerminal(a.stdin) && isTerminal(a.stdout) }

func (a *app) printer() cli.Printer {
	width, _, _ := term.GetSize(int(a.stdout.Fd()))
	return cli.Printer{Out: a.stdout, Err: a.stderr, JSON: a.json, Width: max(width, 0)}
}

func (a *app) prompter() *cli.Prompter {
	return &cli.Prompter{In: a.stdin, Err: a.stderr, Terminal: isTerminal(a.stdin) && isTerminal(a.stderr)}
}

// outliveReader runs work that must tidy up even if the reader of stdout goes
// away, as head does. The write then fails, and that needs no message.
func (a *app) outliveReader(work func() error) error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := work()
	if write, ok := errors.AsType[*fs.PathError](err); ok && write.Path == a.stdout.Name() && errors.Is(write, syscall.EPIPE) {
		return errReported
	}
	return err
}

// readStdin reads all input, unless an interrupt comes first.
func (a *app) readStdin(ctx context.Context) (string, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(a.stdin, model.MaxInputBytes+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if len(data) > model.MaxInputBytes {
			return "", model.FaultUsage.Errorf("the input is over %d MiB; send less", model.MaxInputBytes>>20)
		}
		// Some shells and editors put a byte order mark first, and PowerShell may write UTF-16.
		text, _, undecoded := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		return string(text), errors.Join(err, undecoded)
	}
}
