package modeltest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
)

// Root returns the folder of go.mod, above the test's own.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil {
		if _, missing := os.Stat(filepath.Join(dir, "go.mod")); missing == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	t.Fatalf("the test does not run inside the module: %v", err)
	return ""
}

// Shared returns a path in the folder of outside test data, which lies beside the
// checkout. It skips the test if that folder is absent, and fails it if only the path is.
func Shared(t testing.TB, path string) string {
	t.Helper()
	shared := filepath.Join(Root(t), "..", "shared")
	if _, err := os.Stat(filepath.Join(shared, "data")); err != nil {
		t.Skip("the outside test data is not in ../shared")
	}
	path = filepath.Join(shared, path)
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// Workspace returns an empty workspace with its own configuration folder.
func Workspace(t testing.TB) model.Workspace {
	root, config := t.TempDir(), t.TempDir()
	return model.Workspace{Root: root, Dir: root, ConfigDir: config, ProjectDir: filepath.Join(config, "projects", "test")}
}

// Pipelines is a [model.Pipelines] in memory.
type Pipelines []model.PipelineFile

// List implements [model.Pipelines].
func (p Pipelines) List() ([]model.PipelineFile, error) { return p, nil }

// Find implements [model.Pipelines].
func (p Pipelines) Find(name string) (model.PipelineFile, error) {
	if i := slices.IndexFunc(p, func(file model.PipelineFile) bool { return file.Name == name }); i >= 0 {
		return p[i], nil
	}
	return model.PipelineFile{}, model.FaultUsage.Errorf("there is no pipeline %q", name)
}
