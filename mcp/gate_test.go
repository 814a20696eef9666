package mcp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model"
)

// gateRun is one random sequence of commands and edits, over two clones and several hosts.
type gateRun struct {
	clones []*world
	hosts  []*host
	// approved holds the labels of the entries that were ever approved. A label
	// is an entry's last argument, and a server journals it with its folder.
	approved map[string]bool
	entry    model.Entry
}

func (g *gateRun) version(t *rapid.T) model.Entry {
	entry := g.entry
	entry.Args = append(entry.Args[:2:2], fmt.Sprint("v", rapid.IntRange(0, 3).Draw(t, "version")))
	entry.Disabled = rapid.IntRange(0, 5).Draw(t, "off") == 0
	return entry
}

func (g *gateRun) step(t *rapid.T) {
	w := rapid.SampledFrom(g.clones).Draw(t, "clone")
	h := g.hosts[rapid.IntRange(0, len(g.hosts)-1).Draw(t, "host")]
	switch action := rapid.SampledFrom([]string{
		"edit", "edit", "put", "remove", "open", "start", "use", "crash", "reload", "reset",
		"approve", "approve", "reject", "withdraw", "enable", "disable", "reconnect", "sign_in", "accept",
	}).Draw(t, "action"); action {
	case "edit":
		w.project(servers{"s": g.version(t)})
	case "put":
		_ = h.PutServer(model.ScopeProject, "s", g.version(t), true)
	case "remove":
		_ = h.RemoveServer("s", "")
	case "open":
		g.hosts = append(g.hosts, w.open())
	case "start":
		h.Start()
		h.settle()
	case "use":
		h.tryEverything("s")
	case "crash":
		_, _ = h.call("s", order{Do: "crash"})
	case "reload":
		_ = h.SetModel("a/b")
	case "reset":
		_ = h.ResetProjectChoices()
	case "approve":
		if review, err := h.Review("s"); err == nil {
			g.approved[review.Entry.Args[2]+" "+filepath.Dir(review.ID.Source)] = true
		}
		fallthrough
	default:
		_ = h.act("s", model.ServerAction(action))
	}
}

func TestNoSequenceStartsAnUnapprovedEntry(t *testing.T) {
	starts := 0
	rapid.Check(t, func(r *rapid.T) {
		w := newWorld(t)
		g := &gateRun{clones: []*world{w, w.at(w.Root + "-clone")}, approved: map[string]bool{}, entry: w.server("s", offering("do"))}
		for _, clone := range g.clones {
			clone.project(servers{"s": g.version(r)})
			g.hosts = append(g.hosts, clone.open())
		}
		for range rapid.IntRange(1, 25).Draw(r, "steps") {
			g.step(r)
		}
		for _, h := range g.hosts {
			_ = h.Ready(h.ctx, "s")
			h.Close()
		}
		journal, _ := os.ReadFile(filepath.Join(w.scripts, "s.journal"))
		for line := range strings.Lines(string(journal)) {
			if label, started := strings.CutPrefix(strings.TrimSpace(line), "start "); started {
				if starts++; !g.approved[label] {
					r.Fatalf("%q started, and only these were approved: %v", label, g.approved)
				}
			}
		}
	})
	if starts == 0 {
		t.Fatal("no approved entry ever started, so the test shows nothing")
	}
}
