package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/ui/cli"
	"github.com/patchbay-mcp/patchbay/ui/headless"
)

type outputFlags struct {
	format  string
	verbose bool
}

func (o *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.format, "output-format", "text", "the `format` of a headless run: text, json or stream-json")
	cmd.Flags().BoolVar(&o.verbose, "verbose", false, "also report connections and calls")
	completeWords(cmd, "output-format", "text", "json", "stream-json")
}

func (a *app) prompt(ctx context.Context, text string, output outputFlags) (err error) {
	if text == "-" {
		if text, err = a.readStdin(ctx); err != nil {
			return err
		}
	}
	return a.runHeadless(ctx, model.Submit{Text: text}, output, &cli.Prompter{})
}

// readStdin reads all input, unless an interrupt comes first.
func (a *app) readStdin(ctx context.Context) (string, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(a.stdin, model.MaxMessageBytes+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if len(data) > model.MaxMessageBytes {
			return "", model.FaultUsage.Errorf("the input is over %d MiB; send less", model.MaxMessageBytes>>20)
		}
		return string(data), err
	}
}

func (a *app) runHeadless(ctx context.Context, command model.Command, output outputFlags, prompter *cli.Prompter) error {
	format, err := headless.ParseFormat(output.format)
	if err != nil {
		return err
	}
	s, err := a.open(place{})
	if err != nil {
		return err
	}
	defer s.close()
	s.engine.Asks = prompter.Kinds()
	run := &headless.Run{Stdout: a.stdout, Format: format}
	run.Stderr, run.Ask, run.Verbose = a.stderr, prompter.Ask, output.verbose
	return s.runTurn(ctx, run, command)
}

func (s *site) runTurn(ctx context.Context, run *headless.Run, command model.Command) error {
	run.Engine = engine.New(s.engine)
	run.Reader = run.Engine.Subscribe()
	err := run.Engine.Start()
	if err == nil {
		// A message with no model fails at once, and needs no server for that.
		if _, isMessage := command.(model.Submit); !isMessage || run.Engine.HasModel() {
			s.host.Start()
		}
		err = run.Turn(ctx, command)
	}
	return errors.Join(err, run.Engine.Close())
}
