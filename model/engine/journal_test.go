package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

// fillingDisk is a store whose journals take no record while it is full.
type fillingDisk struct {
	model.Sessions
	full atomic.Bool
}

type fillingSession struct {
	model.Session
	disk *fillingDisk
}

func (d *fillingDisk) Create(id string) (model.Session, error) {
	session, err := d.Sessions.Create(id)
	return fillingSession{session, d}, err
}

func (s fillingSession) Append(record model.Record) error {
	if s.disk.full.Load() {
		return errors.New("no space left")
	}
	return s.Session.Append(record)
}

func TestAFullDiskAmidParallelCallsLosesNoResult(t *testing.T) {
	w := newWorld(t, call("mcp__s__look", `{"n":1}`, "mcp__s__look", `{"n":2}`, "mcp__s__write", ""))
	disk := &fillingDisk{Sessions: w.store}
	w.config.Sessions, w.config.Mode = disk, model.ModeBypass
	var both sync.WaitGroup
	both.Add(2)
	w.host.Connect("s", write, modeltest.Tool{Name: "look", ReadOnly: true, Run: func(_ context.Context, arguments json.RawMessage, _ model.Origin) (string, error) {
		both.Done()
		both.Wait()
		disk.full.Store(true)
		return "saw " + string(arguments), nil
	}})
	w.equal("error", w.start().say("go").Error, "no space left")
	var shown []string
	for _, item := range w.state.Transcript {
		if item.Kind == model.ItemCall {
			shown = append(shown, string(item.Call.Status))
		}
	}
	if got := strings.Join(shown, " "); got != "done done cancelled" || len(w.state.Active) > 0 || strings.Contains(w.sent(), "write") {
		t.Errorf("the calls show as %q, %d are active, and %q was sent", got, len(w.state.Active), w.sent())
	}
	w.equal("error", w.say("lost").Error, "no space left")

	disk.full.Store(false)
	w.restart()
	w.turn("go on")
	w.equal("history", w.history(), "user: go\nassistant: \ntool: saw {\"n\":1}\ntool: saw {\"n\":2}\n"+
		"tool: Not run: patchbay stopped before this call was sent.\nuser: go on")
}
