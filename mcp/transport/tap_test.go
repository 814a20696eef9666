package transport

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

const secret = "sk-0123456789abcdef"

// recorder is a tap that keeps what it is given.
type recorder struct {
	Tap
	frames []model.Frame
	lines  []string
}

func newRecorder() *recorder {
	r := &recorder{}
	r.Tap = Tap{
		Masker: &safe.Masker{},
		Frames: func(frame model.Frame) uint64 { r.frames = append(r.frames, frame); return 0 },
		Lines:  func(line model.LogLine) { r.lines = append(r.lines, line.Text) },
	}
	r.Masker.Add(secret)
	return r
}

func TestFrameLimit(t *testing.T) {
	for size, clipped := range map[int]bool{MaxFrameBytes: false, MaxFrameBytes + 1: true} {
		r := newRecorder()
		r.Record(model.Frame{Kind: model.FrameResponse}, []byte(`["`+strings.Repeat("x", size-4)+`"]`))
		if frame := r.frames[0]; frame.Clipped != clipped || frame.Size != size || (frame.Body[0] == '"') != clipped {
			t.Errorf("%d bytes gave %.20q, clipped %t", size, frame.Body, frame.Clipped)
		}
	}
}

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	for shift := range len(secret) + 2 {
		r := newRecorder()
		r.Record(model.Frame{Kind: model.FrameResponse}, []byte(strings.Repeat("x", MaxFrameBytes-shift)+secret+"xxx"))
		log := newStderrLog(&r.Tap)
		log.drain(strings.NewReader(strings.Repeat("x", MaxLogLineBytes-shift) + secret + "xxx\n" + secret + strings.Repeat("x", tailBytes-shift)))
		for _, text := range append(r.lines, string(r.frames[0].Body), log.lastLines()) {
			if strings.Contains(text, secret[:4]) || strings.Contains(text, secret[len(secret)-4:]) {
				t.Errorf("at shift %d: %q", shift, strings.ReplaceAll(text, "x", ""))
			}
		}
	}
}

func TestStderrLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRecorder()
		log := newStderrLog(&r.Tap)
		fmt.Fprint(log, "one\r\nt")
		fmt.Fprint(log, "wo\n"+strings.Repeat("more\n", MaxStderrLines-2))
		if len(r.lines) != MaxStderrLines || r.lines[0] != "one" || r.lines[1] != "two" {
			t.Fatalf("got %d lines, first %q", len(r.lines), r.lines[:2])
		}
		fmt.Fprint(log, "a\nb\nc\nla")
		time.Sleep(time.Second)
		log.drain(strings.NewReader("ter\nend"))
		want := `["left out 3 lines of stderr: the limit is 2000 a second" "later" "end"]`
		if got := fmt.Sprintf("%q", r.lines[MaxStderrLines:]); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if got := log.lastLines(); got != "more\nmore\nmore\na\nb\nc\nlater\nend" {
			t.Errorf("the tail is %q", got)
		}
	})
}

func TestBackoffGrowsUntilAStreamLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var backoff Backoff
		var pauses []time.Duration
		for _, lasted := range []time.Duration{0, 0, 0, 0, 0, 0, 0, 0, 0, time.Minute} {
			time.Sleep(lasted)
			start := time.Now()
			backoff.Wait(t.Context(), 0)
			pauses = append(pauses, time.Since(start))
		}
		if got := fmt.Sprint(pauses); got != "[250ms 500ms 1s 2s 4s 8s 16s 30s 30s 250ms]" {
			t.Error(got)
		}
	})
}

func BenchmarkStderrFlood(b *testing.B) {
	flood := strings.Repeat(strings.Repeat("debug ", 21)+".\n", 32<<10)
	log := newStderrLog(&Tap{Masker: &safe.Masker{}, Lines: func(model.LogLine) {}})
	b.SetBytes(int64(len(flood)))
	for b.Loop() {
		log.drain(strings.NewReader(flood))
	}
}
