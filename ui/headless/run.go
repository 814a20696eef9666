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

// Run is one headless turn: [Run.Turn], then the engine's Close, then [Run.Finish].
type Run struct {
	Monitor
	Reader *engine.Reader
	Stdout io.Writer
	Format Format

	sessionID string
	warnings  []model.Warning
	ended     model.TurnEnded
	// broken is the error of a write to Stdout, after which nothing more is written.
	broken error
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

// Turn sends a command to the started engine and follows it to its end, or until
// the output fails. When ctx ends it cancels the turn.
func (r *Run) Turn(ctx context.Context, command model.Command) error {
	if err := r.Engine.Send(command); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = r.Engine.Send(model.Cancel{}) })()
	for r.ended.Ending == "" && r.broken == nil {
		if err := r.next(); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) next() error {
	records, err := r.Reader.Next(context.Background())
	for _, record := range records {
		if r.broken == nil {
			r.broken = r.write(record)
		}
	}
	return err
}

// Finish writes what came after the turn's end, such as a late warning, and then
// the result. Its argument is any failure around the turn, which need not have begun.
func (r *Run) Finish(failure error) error {
	for more := r.Reader != nil; more; {
		more = r.next() == nil
	}
	r.stop()
	if ended := r.ended; ended.Ending != "" && ended.Ending != model.EndDone {
		failure = errors.Join(ended.Fault.Errorf("%s", ended.Error), failure)
	}
	if r.broken != nil {
		return fmt.Errorf("write the output: %w", r.broken)
	}
	return errors.Join(failure, r.writeResult(failure))
}

func (r *Run) writeResult(failure error) (err error) {
	switch r.Format {
	case JSON, StreamJSON:
		summary := result{Result: r.ended.Text, SessionID: r.sessionID, Warnings: append([]model.Warning{}, r.warnings...), Usage: r.ended.Usage}
		if failure != nil {
			summary.IsError, summary.Error = true, failure.Error()
		}
		if r.Format == StreamJSON {
			summary.Type = "result"
		}
		line, _ := json.Marshal(summary)
		_, err = r.Stdout.Write(append(safe.JSON(line), '\n'))
	case Text:
		if r.ended.Text != "" {
			_, err = fmt.Fprintln(r.Stdout, strings.TrimSuffix(safe.Text(r.ended.Text), "\n"))
		}
	}
	return err
}

func (r *Run) write(record model.Record) error {
	_, isWarning := record.Event.(model.Warning)
	if record.Replayed && !isWarning {
		return nil
	}
	switch e := record.Event.(type) {
	case model.Warning:
		r.warnings = append(r.warnings, e)
	case model.Opened:
		r.sessionID = e.ID
	case model.TurnEnded:
		r.ended = e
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
