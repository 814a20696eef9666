// Package headless follows an engine without a screen: data goes to stdout, and
// warnings and progress to stderr.
package headless

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

// Asker puts a question to somebody, and passes the answer to send. If send
// refuses it, the question is still open. The context ends when the question closes.
type Asker func(ctx context.Context, question model.Question, send func(model.Answer) error)

// Monitor writes diagnostics and hands on questions, one at a time.
type Monitor struct {
	Engine *engine.Engine
	Stderr io.Writer
	Ask    Asker
	// Verbose adds connections, calls and their results.
	Verbose bool
	// Model adds a warning for a model that cannot be used, where no turn's error will say so.
	Model bool
	// Mute picks warnings to leave out.
	Mute func(model.Warning) bool

	withdraw map[string]context.CancelFunc
	lastTurn chan struct{} // closed when the latest question has been put
	asking   sync.WaitGroup
}

// Follow reports on a reader in the background. The function that it returns
// waits until the reader, once closed, has been drained.
func (m *Monitor) Follow(reader *engine.Reader) (wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer m.stop()
		for {
			records, err := reader.Next(context.Background())
			if err != nil {
				return
			}
			for _, record := range records {
				m.report(record.Event)
				m.route(record.Event)
			}
		}
	}()
	return func() { <-done }
}

func (m *Monitor) report(event model.Event) {
	switch e := event.(type) {
	case model.Warning:
		if m.Mute == nil || !m.Mute(e) {
			fmt.Fprint(m.Stderr, "warning: "+safe.Text(e.Message)+"\n"+plain.Diff(e.Detail))
		}
	case model.Progress:
		fmt.Fprintf(m.Stderr, "progress: %s: %s\n", plain.Subject(e.Server, e.Tool), plain.Progress(e))
	case model.ModelChosen:
		if m.Model && e.Problem != "" {
			fmt.Fprintln(m.Stderr, "warning: "+safe.Line(e.Problem))
		}
	case model.Retrying:
		fmt.Fprintln(m.Stderr, "warning: "+safe.Line(e.String()))
	case model.Step:
		if e.Status != model.StepRunning || m.Verbose {
			fmt.Fprintf(m.Stderr, "step %s: %s\n", safe.Line(e.ID), e.Status)
		}
	default:
		if line := detail(event); m.Verbose && line != "" {
			fmt.Fprintln(m.Stderr, safe.Line(line))
		}
	}
}

const detailLength = 200

// detail words an event that only a verbose run shows.
func detail(event model.Event) string {
	switch e := event.(type) {
	case model.Opened:
		return "conversation: " + e.ID
	case model.ServerStatus:
		return fmt.Sprintf("server: %s: %s", e.Name, e.State)
	case model.CatalogChanged:
		return e.News()
	case model.Call:
		return fmt.Sprintf("call: %s %s", plain.Subject(e.Server, e.Tool), safe.Clip(string(e.Arguments), detailLength))
	case model.CallEnded:
		return fmt.Sprintf("result: %s: %s in %d ms: %s", e.Name, e.Status, e.Elapsed, safe.Clip(e.Text, detailLength))
	case model.Compacted:
		return e.String()
	}
	return ""
}

// route starts and withdraws questions.
func (m *Monitor) route(event model.Event) {
	switch e := event.(type) {
	case model.Question:
		if m.withdraw == nil {
			m.withdraw = map[string]context.CancelFunc{}
		}
		ctx, cancel := context.WithCancel(context.Background())
		before, done := m.lastTurn, make(chan struct{})
		m.withdraw[e.ID], m.lastTurn = cancel, done
		m.asking.Go(func() {
			defer close(done)
			if before != nil {
				<-before
			}
			m.Ask(ctx, e, func(answer model.Answer) error {
				answer.Question = e.ID
				return m.Engine.Send(answer)
			})
		})
	case model.QuestionClosed:
		if cancel, ok := m.withdraw[e.ID]; ok {
			cancel()
			delete(m.withdraw, e.ID)
		}
	}
}

func (m *Monitor) stop() {
	for _, cancel := range m.withdraw {
		cancel()
	}
	m.asking.Wait()
}
