//go:build unix

package limits_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchbay-mcp/patchbay/cmd/bench/fixture"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
)

// These tests show that each setting reaches its clock. The tests of mcp/conn try
// the exact moments on a simulated one, for the fixed times to connect too.

// reporting returns a call that reports progress so often, or until the test ends.
func reporting(t *testing.T, reports int) func(fixture.Request) bool {
	return func(r fixture.Request) bool {
		for tick, done := time.Tick(20*time.Millisecond), 1; done <= reports && t.Context().Err() == nil; done++ {
			<-tick
			r.Progress(done)
		}
		return false
	}
}

func TestSilenceEndsACall(t *testing.T) {
	u := newUser(t)
	entry := tool("", func(fixture.Request) bool { return true }).Serve(t, model.TransportStdio)
	u.declare("lab", entry)
	u.limit("callSilence", 2000)
	u.refused(u.run("mcp", "call", "lab", "work"), 1, "silent for 2s")
}

func TestProgressOutlastsTheSilenceButNotTheTotal(t *testing.T) {
	for reports, past := range map[int]bool{150: false, 1 << 30: true} {
		t.Run(fmt.Sprint(reports), func(t *testing.T) {
			u := newUser(t)
			u.lab(tool("finished", reporting(t, reports)))
			if u.limit("callSilence", 2000); past {
				u.limit("callTotal", 3000)
			}
			result := u.run("mcp", "call", "lab", "work")
			_, result.Stderr, _ = strings.Cut(result.Stderr, "patchbay: ") // after the progress
			u.outcome(past, result, "finished", 1, "took 3s")
		})
	}
}

func TestStartWait(t *testing.T) {
	u := newUser(t)
	u.declare("mute", model.Entry{Command: "sh", Args: []string{"-c", "cat >/dev/null"}})
	u.limit("startWait", 100)
	last, stderr := u.ask()
	u.holds(true, stderr, "mute")
	u.holds(true, string(last.Body), "mute")
}

func TestServersStartingAtOnce(t *testing.T) {
	limit := model.DefaultLimits().StartingServers
	around(t, "servers", limit, func(u *user, size int, _ bool) {
		crowd := newCrowd(u.t, limit)
		server := tool("", nil)
		server.Intercept = func(r fixture.Request) bool { return r.Method == "initialize" && crowd.pass() }
		entry := server.Serve(u.t, model.TransportHTTP)
		for i := range size {
			u.declare(fmt.Sprint("lab", i), entry)
		}
		u.count("connected", strings.Count(u.run("mcp", "list", "--check", "--json").Stdout, `"connected"`), size)
		u.count("too many at once", int(crowd.excess.Load()), 0)
	})
}

// crowd holds requests until a limit's worth are there, and counts those beyond it.
type crowd struct {
	t              *testing.T
	limit          int64
	inside, excess atomic.Int64
	full           chan struct{}
	open           func()
}

func newCrowd(t *testing.T, limit int) *crowd {
	full := make(chan struct{})
	// The pause gives a request that should have waited the time to show itself.
	open := sync.OnceFunc(func() { time.AfterFunc(100*time.Millisecond, func() { close(full) }) })
	return &crowd{t: t, limit: int64(limit), full: full, open: open}
}

// pass returns false, as it answers no request.
func (c *crowd) pass() bool {
	defer c.inside.Add(-1)
	if inside := c.inside.Add(1); inside == c.limit {
		c.open()
	} else if inside > c.limit {
		c.excess.Add(1)
	}
	select {
	case <-c.full:
	case <-c.t.Context().Done():
	}
	return false
}

func TestCallsAtOnce(t *testing.T) {
	around(t, "calls", model.MaxParallelCalls, func(u *user, size int, _ bool) {
		crowd := newCrowd(u.t, model.MaxParallelCalls)
		u.lab(tool("together", func(fixture.Request) bool { return crowd.pass() }))
		last, _ := u.ask(llmtest.Reply{Calls: slices.Repeat([]model.ModelCall{{Name: labTool + "work", Arguments: "{}"}}, size)})
		u.count("results", strings.Count(string(last.Body), "together"), size)
		u.count("too many at once", int(crowd.excess.Load()), 0)
	})
}
