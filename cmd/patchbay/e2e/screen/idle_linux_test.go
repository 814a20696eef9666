package screen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e/screen"
)

// Each operation is a second in which nobody touches the demo, after a conversation and a look at every view.
func BenchmarkIdle(b *testing.B) {
	command := e2e.NewHome(b).Command("demo")
	term := screen.Start(b, command, 160, 40)
	term.Asked("Start deployer?")
	term.Type("y")
	term.See("enter send")
	term.Type(screen.Enter)
	term.See("approve the budget", "enter send")
	term.Type(screen.Alt('2'), "3", "4", "1")
	time.Sleep(time.Second) // the renderer draws on for half a second
	before := processorTime(b, command.Process.Pid)
	for b.Loop() {
		time.Sleep(time.Second)
	}
	used := processorTime(b, command.Process.Pid) - before
	b.ReportMetric(float64(used.Microseconds())/float64(b.N), "cpu-µs/s")
	b.ReportMetric(0, "ns/op")
	term.Quit()
}

// processorTime adds up what the kernel has counted for each thread of a process.
func processorTime(b *testing.B, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if len(threads) == 0 {
		b.Skip("this kernel does not count processor time by thread")
	}
	for _, thread := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(thread) // a failure shows as empty text
		if _, err := fmt.Sscan(string(text), &ran); err != nil {
			b.Fatalf("read %s: %v", thread, err)
		}
		total += ran
	}
	return total
}
