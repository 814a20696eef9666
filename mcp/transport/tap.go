package transport

import (
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

const (
	// MaxFrameBytes is how much of one message a frame keeps.
	MaxFrameBytes = 256 << 10
	// MaxLogLineBytes is how much of one line a server's log keeps.
	MaxLogLineBytes = 4 << 10
)

// Tap records what passes between patchbay and one server, masked and clipped.
type Tap struct {
	Server string
	Masker *safe.Masker
	// Frames stores a frame and returns the Seq that it gave it.
	Frames func(model.Frame) uint64
	Lines  func(model.LogLine)
}

// Record completes and stores a frame, logs its repairs, and returns its Seq.
// The body is JSON, unless the frame is noise or an HTTP status.
func (t *Tap) Record(frame model.Frame, body []byte) uint64 {
	frame.Time, frame.Server, frame.Size = time.Now(), t.Server, len(body)
	frame.Method = t.Masker.Head(frame.Method, MaxLogLineBytes)
	frame.Clipped = frame.Clipped || len(body) > MaxFrameBytes
	if frame.Clipped || frame.Kind == model.FrameNoise || frame.Kind == model.FrameHTTP {
		frame.Body = schema.Quote(t.head(body, MaxFrameBytes, frame.Clipped))
	} else {
		frame.Body = t.Masker.JSON(body)
	}
	for _, repair := range frame.Repairs {
		t.Note("repaired " + frame.Method + ": " + repair)
	}
	return t.Frames(frame)
}

// Log adds a line to the server's log.
func (t *Tap) Log(source string, line []byte) {
	cut := len(line) > MaxLogLineBytes
	text := t.head(line, MaxLogLineBytes, cut)
	if cut {
		text += "… [cut]"
	}
	t.Lines(model.LogLine{Time: time.Now(), Source: source, Text: text})
}

// Note adds patchbay's own remark to the server's log.
func (t *Tap) Note(text string) { t.Log("patchbay", []byte(text)) }

// head masks the start of data. What is cut may end inside a credential, so a
// possible start of one is left off.
func (t *Tap) head(data []byte, limit int, cut bool) string {
	if !cut || len(data) == 0 {
		return t.Masker.String(string(data))
	}
	data = data[:min(len(data), limit+1)]
	return t.Masker.Head(string(data), len(data)-1)
}
