package transport

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
)

const (
	// MaxStderrLines is how many lines of stderr reach the log in a second.
	MaxStderrLines = 2_000

	tailBytes = 2 * MaxLogLineBytes
	tailLines = 8
)

// stderrLog turns a server's stderr into log lines. In a flood it only counts
// them, a whole read at a time.
type stderrLog struct {
	tap     *Tap
	rate    Rate
	partial []byte // the start of a line whose end has not come
	skipped int

	mu   sync.Mutex
	tail []byte // the latest output, logged or not
}

func newStderrLog(tap *Tap) *stderrLog {
	return &stderrLog{tap: tap, rate: Rate{PerSecond: MaxStderrLines}}
}

// drain reads until the output ends.
func (l *stderrLog) drain(output io.Reader) {
	_, _ = io.Copy(l, struct{ io.Reader }{output}) // an error is an end like any other
	l.reportSkipped()
	l.flush()
}

func (l *stderrLog) Write(data []byte) (int, error) {
	l.keepTail(data)
	for rest := data; ; {
		line, after, whole := bytes.Cut(rest, []byte("\n"))
		if whole && !l.rate.Admit() {
			l.skipped += bytes.Count(rest, []byte("\n"))
			l.partial, rest = l.partial[:0], rest[bytes.LastIndexByte(rest, '\n')+1:]
			continue
		}
		l.partial = append(l.partial, line[:min(len(line), MaxLogLineBytes+1-len(l.partial))]...)
		if !whole {
			return len(data), nil
		}
		l.reportSkipped()
		l.flush()
		rest = after
	}
}

func (l *stderrLog) flush() {
	if line := bytes.TrimRight(l.partial, "\r"); len(line) > 0 {
		l.tap.Log("stderr", line)
	}
	l.partial = l.partial[:0]
}

func (l *stderrLog) reportSkipped() {
	if l.skipped > 0 {
		l.tap.Note(fmt.Sprintf("left out %d lines of stderr: the limit is %d a second", l.skipped, MaxStderrLines))
		l.skipped = 0
	}
}

func (l *stderrLog) keepTail(data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tail = append(l.tail, data[max(0, len(data)-tailBytes):]...)
	l.tail = append(l.tail[:0], l.tail[max(0, len(l.tail)-tailBytes):]...)
}

// lastLines returns the end of the output, masked.
func (l *stderrLog) lastLines() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := l.tap.Masker.String(string(l.tail))
	if len(l.tail) == tailBytes {
		// The tail may begin inside a credential, which the masker would not know.
		text = "…" + strings.ToValidUTF8(text[max(len(text)/2, len(text)-MaxLogLineBytes):], "")
	}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
