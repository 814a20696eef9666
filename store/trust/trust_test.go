package trust_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

var id = model.ServerID{Name: "../a b", Scope: model.ScopeProject, Source: "/checkout/.mcp.json"}

func approve(r *trust.Record) { r.Decision = &trust.Decision{Entry: "digest", Approved: true} }

func TestWritersLoseNothingOfEachOther(t *testing.T) {
	store := trust.In(t.TempDir())
	const writers = 20
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			writer := trust.Writer{Store: store, Failed: func(_ model.ServerID, err error) { t.Error(err) }}
			writer.Queue(id, func(r *trust.Record) {
				if r.Pins == nil {
					r.Pins = &trust.Pins{}
				}
				r.Pins.Tools = append(r.Pins.Tools, trust.Tool{Name: fmt.Sprint(i)})
			})
			writer.Flush()
		})
	}
	err := store.Update(t.Context(), id, approve)
	group.Wait()
	record, _ := store.Load(id)
	if err != nil || record.Decided("digest") == nil || record.Decided("other") != nil || len(record.Pins.Tools) != writers {
		t.Fatalf("%+v, %v", record, err)
	}
	info, err := os.Stat(store.Path(id))
	if err != nil || filepath.Dir(store.Path(id)) != store.Dir || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatal(store.Path(id), info, err)
	}
}

func TestRecordOfAnotherKindApprovesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		old, replacement, message string
		writable                  bool
	}{
		"newer":          {`"version":1`, `"version":2`, "newer patchbay", false},
		"another server": {"/checkout/", "/clone/", "damaged", true},
		"cut short":      {"}}", "", "damaged", true},
	} {
		store := trust.In(t.TempDir())
		if err := store.Update(t.Context(), id, approve); err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(store.Path(id))
		if err := os.WriteFile(store.Path(id), []byte(strings.Replace(string(data), c.old, c.replacement, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		record, err := store.Load(id)
		decided, _ := store.Decided()
		if err == nil || !strings.Contains(err.Error(), c.message) || record.Decision != nil || decided != nil {
			t.Errorf("%s: %+v, %v", name, record, err)
		}
		if err := store.Update(t.Context(), id, approve); (err == nil) != c.writable {
			t.Errorf("%s: writing gave %v", name, err)
		}
	}
}

func TestDefinitionsAreStoredOnceAndSurviveNewPins(t *testing.T) {
	first, second := trust.Definitions{Instructions: "first"}, trust.Definitions{Instructions: "second"}
	var record trust.Record
	record.Pin(&trust.Pins{Definitions: first})
	if record.Remember(trust.Last{}, first); record.Last.Definitions != nil {
		t.Fatal("stored twice")
	}
	record.Pin(&trust.Pins{Definitions: second})
	if remembered, ok := record.Remembered(); !ok || remembered.Instructions != "first" {
		t.Fatalf("%+v", remembered)
	}
}

func TestDigestCoversEverythingButTheSwitch(t *testing.T) {
	seen := map[string]bool{}
	for _, declared := range []model.Declaration{
		{}, {ID: id}, {Entry: model.Entry{Args: []string{"a b"}}}, {Entry: model.Entry{Args: []string{"a", "b"}}},
		{Entry: model.Entry{Cwd: "a"}}, {Entry: model.Entry{InheritEnv: []string{"*"}}}, {Entry: model.Entry{Sandbox: &model.Sandbox{}}},
		{Entry: model.Entry{OAuth: &model.OAuth{ClientSecretEnv: "A"}}}, {Entry: model.Entry{Pinning: model.PinningOff}},
	} {
		digest := trust.Digest(declared)
		if declared.Entry.Disabled = true; seen[digest] || trust.Digest(declared) != digest {
			t.Errorf("%+v", declared)
		}
		seen[digest] = true
	}
}
