package headless

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// Format is how a run is written to stdout.
type Format string

// The formats.
const (
	Text       Format = "text"        // the final answer
	JSON       Format = "json"        // one result object
	StreamJSON Format = "stream-json" // one event a line, then the result
	Transcript Format = "transcript"  // the conversation as it happens, for a person
)

// ParseFormat reads the value of --output-format.
func ParseFormat(name string) (Format, error) {
	if format := Format(name); format == Text || format == JSON || format == StreamJSON {
		return format, nil
	}
	return "", model.FaultUsage.Errorf("unknown output format %q; use text, json or stream-json", name)
}

// Run is one headless turn.
type Run struct {
	Monitor
	Reader *engine.Reader
	Stdout io.Writer
	Format Format

	warnings []model.Warning
}

type result struct {
	Type      string          `json:"type,omitempty"`
	Result    string          `json:"result"`
	IsError   bool            `json:"isError"`
	Error     string          `json:"error,omitempty"`
	SessionID string          `json:"sessionId"`
	Warnings  []model.Warning `json:"warnings"`
	Usage     model.Usage     `json:"usage"`
}

// Turn sends a command to the started engine and writes what comes of it. When
// ctx ends it cancels the turn, and still writes the result.
func (r *Run) Turn(ctx context.Context, command model.Command) error {
	defer r.stop()
	if err := r.Engine.Send(command); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = r.Engine.Send(model.Cancel{}) })()
	for {
		records, err := r.Reader.Next(context.WithoutCancel(ctx))
		if err != nil {
			return err
		}
		var ended *model.TurnEnded
		for _, record := range records {
			if e, ok := record.Event.(model.TurnEnded); ok {
				ended = &e
			} else if err := r.write(record); err != nil {
				return fmt.Errorf("write the output: %w", err)
			}
		}
		if ended != nil {
			return r.finish(*ended)
		}
	}
}

func (r *Run) write(record model.Record) error {
	warning, isWarning := record.Event.(model.Warning)
	if isWarning {
		r.warnings = append(r.warnings, warning)
	} else if record.Replayed {
		return nil
	}
	defer r.route(record.Event)
	switch {
	case r.Format == StreamJSON:
		return r.stream(record)
	case r.Format == Transcript && !isWarning:
		_, err := io.WriteString(r.Stdout, narrate(record.Event))
		return err
	case r.Format != JSON || r.Verbose:
		r.report(record.Event)
	}
	return nil
}

func (r *Run) stream(record model.Record) error {
	switch record.Event.(type) {
	case model.Briefed, model.Waiting, model.CallSent, model.TurnStarted:
		if !r.Verbose {
			return nil
		}
	}
	line, err := record.Line()
	if err == nil {
		_, err = r.Stdout.Write(safe.JSON(line))
	}
	return err
}

func (r *Run) finish(ended model.TurnEnded) error {
	var failure, err error
	if ended.Ending != model.EndDone {
		failure = ended.Fault.Errorf("%s", ended.Error)
	}
	switch r.Format {
	case JSON, StreamJSON:
		summary := result{
			Result: ended.Text, IsError: failure != nil, Error: ended.Error, SessionID: r.Engine.ConversationID(),
			Warnings: append([]model.Warning{}, r.warnings...), Usage: ended.Usage,
		}
		if r.Format == StreamJSON {
			summary.Type = "result"
		}
		line, _ := json.Marshal(summary)
		_, err = r.Stdout.Write(append(safe.JSON(line), '\n'))
	case Text:
		if ended.Text != "" {
			_, err = fmt.Fprintln(r.Stdout, strings.TrimSuffix(safe.Text(ended.Text), "\n"))
		}
	}
	return errors.Join(failure, err)
}
