// Package monitor holds a host's wire frames, server logs and call statistics,
// each within bounds. What it is given must already be masked.
package monitor

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// The bounds. The oldest items give way, and are counted.
const (
	MaxFrames     = 10_000
	MaxFrameBytes = 16 << 20
	MaxLogLines   = 2_000     // of one server
	MaxLogBytes   = 512 << 10 // of one server
	MaxLatencies  = 60
)

// Monitor is safe for concurrent use, and none of its methods but Flush blocks.
type Monitor struct {
	trace, debug spool
	activity     chan struct{}

	mu      sync.Mutex
	frames  ring[model.Frame]
	servers map[string]*server
}

type server struct {
	log       ring[model.LogLine]
	latencies ring[time.Duration]
	calls     int
	errors    int
	noise     Noise
}

// Noise is what a server has written to stdout that is not a message.
type Noise struct {
	Lines int
	First string
}

// New returns a monitor that also writes frames to trace, as JSON Lines, and
// log lines to debug. Either may be nil.
func New(trace, debug io.Writer) *Monitor {
	return &Monitor{
		trace:    spool{to: trace, gap: `{"dropped":%d}`},
		debug:    spool{to: debug, gap: "debug: %d lines dropped"},
		activity: make(chan struct{}, 1), servers: map[string]*server{},
	}
}

// Activity signals to one reader that there is something new.
func (m *Monitor) Activity() <-chan struct{} { return m.activity }

// unlockAndSignal ends a change.
func (m *Monitor) unlockAndSignal() {
	m.mu.Unlock()
	select {
	case m.activity <- struct{}{}:
	default:
	}
}

func (m *Monitor) server(name string) *server {
	if m.servers[name] == nil {
		m.servers[name] = &server{}
	}
	return m.servers[name]
}

// AddFrame numbers a frame, from 1, and keeps it.
func (m *Monitor) AddFrame(frame model.Frame) (seq uint64) {
	m.mu.Lock()
	defer m.unlockAndSignal()
	frame.Seq = m.frames.dropped + uint64(len(m.frames.items)) + 1
	m.frames.push(frame, len(frame.Body)+len(frame.Method), MaxFrames, MaxFrameBytes)
	if m.trace.to != nil {
		line, err := json.Marshal(frame)
		if err != nil {
			frame.Body, frame.Clipped = nil, true
			line, _ = json.Marshal(frame) // only the body can fail to encode
		}
		m.trace.add(safe.JSON(line))
	}
	return frame.Seq
}

// Frames returns the frames whose Seq is above after, and the count of all that were let go.
func (m *Monitor) Frames(after uint64) (frames []model.Frame, dropped uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	skip := min(max(after, m.frames.dropped)-m.frames.dropped, uint64(len(m.frames.items)))
	return slices.Clone(m.frames.items[skip:]), m.frames.dropped
}

// AddLine adds to a server's log.
func (m *Monitor) AddLine(name string, line model.LogLine) {
	m.mu.Lock()
	defer m.unlockAndSignal()
	s := m.server(name)
	s.log.push(line, len(line.Text)+len(line.Source), MaxLogLines, MaxLogBytes)
	if line.Source == "stdout" {
		if s.noise.Lines++; s.noise.Lines == 1 {
			s.noise.First = line.Text
		}
	}
	if m.debug.to != nil {
		m.debug.add([]byte(safe.Line(fmt.Sprintf("debug: %s %s %s: %s", line.Time.Format("15:04:05.000"), name, line.Source, line.Text))))
	}
}

// Log returns a server's log, and the count of the lines that were let go.
func (m *Monitor) Log(name string) (lines []model.LogLine, dropped uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.server(name)
	return slices.Clone(s.log.items), s.log.dropped
}

// Noise returns a server's noise since [Monitor.Restarted].
func (m *Monitor) Noise(name string) Noise {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.server(name).noise
}

// Restarted notes that a server begins anew, and may have been mended.
func (m *Monitor) Restarted(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.server(name).noise = Noise{}
}

// AddCall counts a call that has ended.
func (m *Monitor) AddCall(name string, latency time.Duration, failed bool) {
	m.mu.Lock()
	defer m.unlockAndSignal()
	s := m.server(name)
	s.latencies.push(latency, 0, MaxLatencies, 0)
	if s.calls++; failed {
		s.errors++
	}
}

// Stats returns the counts of a server's calls.
func (m *Monitor) Stats(name string) model.ServerStats {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.server(name)
	return model.ServerStats{Calls: s.calls, Errors: s.errors, Latencies: slices.Clone(s.latencies.items)}
}

// Forget drops the log and the counts of a server that is gone.
func (m *Monitor) Forget(name string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.servers, name)
}

// Flush waits for the trace and the debug lines to be written, until ctx ends.
func (m *Monitor) Flush(ctx context.Context) {
	m.trace.flush(ctx.Done())
	m.debug.flush(ctx.Done())
}
