package monitor_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/mcp/monitor"
	"github.com/patchbay-mcp/patchbay/model"
)

func TestFramesAreBoundedByCountAndBytes(t *testing.T) {
	const large = 1 << 20
	for size, fit := range map[int]uint64{0: monitor.MaxFrames, large: monitor.MaxFrameBytes / large} {
		m, frame := monitor.New(nil, nil), model.Frame{Body: make([]byte, size)}
		for range fit {
			m.AddFrame(frame)
		}
		if frames, dropped := m.Frames(0); uint64(len(frames)) != fit || dropped != 0 {
			t.Fatalf("at the limit: %d kept, %d dropped", len(frames), dropped)
		}
		last := m.AddFrame(frame)
		if frames, dropped := m.Frames(0); frames[0].Seq != 2 || dropped != 1 || last != fit+1 {
			t.Fatalf("past the limit: the first is %d, %d dropped", frames[0].Seq, dropped)
		}
		for after, want := range map[uint64]int{last - 2: 2, last: 0, last + 9: 0} {
			if frames, _ := m.Frames(after); len(frames) != want {
				t.Errorf("%d frames after %d", len(frames), after)
			}
		}
	}
}

func TestLogsAreBoundedForEachServer(t *testing.T) {
	m := monitor.New(nil, nil)
	m.AddLine("quiet", model.LogLine{Text: "hello"})
	for range monitor.MaxLogLines + 1 {
		m.AddLine("many", model.LogLine{})
		m.AddLine("long", model.LogLine{Text: strings.Repeat("x", 4096)})
	}
	for name, want := range map[string]int{"quiet": 1, "many": monitor.MaxLogLines, "long": monitor.MaxLogBytes / 4096} {
		if lines, _ := m.Log(name); len(lines) != want {
			t.Errorf("%s has %d lines", name, len(lines))
		}
	}
}

func TestStuckTraceBlocksNobodyAndSaysWhatItLost(t *testing.T) {
	reader, writer := io.Pipe()
	m := monitor.New(writer, nil)
	const frames = 300
	body := json.RawMessage(`"` + strings.Repeat("x", 256<<10) + `"`)
	for range frames {
		m.AddFrame(model.Frame{Body: body})
	}
	go func() {
		m.Flush(context.Background())
		_ = writer.Close()
	}()
	written, dropped := 0, 0
	for lines := json.NewDecoder(reader); lines.More(); {
		var line struct{ Seq, Dropped int }
		if err := lines.Decode(&line); err != nil {
			t.Fatal(err)
		}
		written, dropped = max(written, line.Seq), dropped+line.Dropped
	}
	if dropped == 0 || written+dropped != frames {
		t.Fatalf("%d written and %d dropped", written, dropped)
	}
}
