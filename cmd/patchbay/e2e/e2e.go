// Package e2e supports the tests below it, which use the built binary as a person would.
//
// Tests that need outside programs find them in $PATCHBAY_TEST_TOOLS, which
// .ci/tools fills, and skip if that is not set.
package e2e

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/patchbay-mcp/patchbay/model/modeltest"
)

// Patience bounds each wait for a condition. It is generous, for loaded machines.
const Patience = 2 * time.Minute

var built struct {
	once sync.Once
	path string
	err  error
}

// Binary builds patchbay and returns its path. Test packages share one build.
func Binary(t testing.TB) string {
	t.Helper()
	root := modeltest.Root(t)
	built.once.Do(func() { built.path, built.err = build(root) })
	if built.err != nil {
		t.Fatal(built.err)
	}
	return built.path
}

func build(root string) (string, error) {
	// Looking at each source makes `go test` run these tests again when one changes.
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		_, _ = os.Stat(path)
		return nil
	})
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "patchbay-test", fmt.Sprintf("%.6x", sha256.Sum256([]byte(root))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	path := filepath.Join(dir, "patchbay")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	command := exec.CommandContext(context.Background(), "go", "build", "-o", path, "./cmd/patchbay")
	command.Dir = root
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build patchbay: %w\n%s", err, output)
	}
	return path, nil
}

// Tools returns the folder of outside programs, or skips the test.
func Tools(t testing.TB) string {
	t.Helper()
	tools := os.Getenv("PATCHBAY_TEST_TOOLS")
	if tools == "" {
		t.Skip("needs outside programs: run .ci/tools DIR and set PATCHBAY_TEST_TOOLS=DIR")
	}
	return tools
}

// toolFolders hold the outside programs, below [Tools].
func toolFolders() []string {
	return []string{"node22/bin", "npm/node_modules/.bin", "py/bin", "vhs/bin"}
}

// Tool returns the path of an outside program, such as node, python or mcp-server-everything.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, folder := range toolFolders() {
		if path, err := exec.LookPath(filepath.Join(Tools(t), folder, name)); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not in %s; run .ci/tools again", name, Tools(t))
	return ""
}

// Eventually waits until a condition holds that no event announces.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	tick, deadline := time.NewTicker(5*time.Millisecond), time.After(Patience)
	defer tick.Stop()
	for !condition() {
		select {
		case <-tick.C:
		case <-deadline:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
