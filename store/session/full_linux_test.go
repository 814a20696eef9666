package session

import (
	"strings"
	"syscall"
	"testing"

	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

// A limit on file size cuts a write short, as a full disk does.
func TestFullDiskLosesNothing(t *testing.T) {
	store := Store{Workspace: modeltest.Workspace(t)}
	session := stored(t, store, "s", "one")
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	err := session.Append(said(strings.Repeat("x", 2<<20)))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	if err == nil || !strings.Contains(err.Error(), "free some space") {
		t.Errorf("got %v", err)
	}
	must(t, session.Append(said("two")))
	if records, err := store.Read("s"); err != nil || texts(records) != "one two" {
		t.Errorf("read %.40q, %v", texts(records), err)
	}
}
