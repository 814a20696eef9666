package search_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
	"github.com/patchbay-mcp/patchbay/model/search"
)

// The tools and tasks are those of LiveMCPBench (Mo et al. 2025, arXiv 2508.01780,
// Apache-2.0), as its annotators labelled them.

type task struct{ Steps, Tools []string }

func load[T any](t testing.TB, name string) (value T) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(modeltest.Shared(t, "data/search"), name))
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func realTools(t testing.TB) (tools []*model.Tool) {
	t.Helper()
	servers := load[map[string][]*model.Tool](t, "tools.json")
	for _, server := range slices.Sorted(maps.Keys(servers)) {
		for _, tool := range servers[server] {
			tool.Server, tool.Tool, tool.Name = server, tool.Name, "mcp__"+server+"__"+tool.Name
			tools = append(tools, tool)
		}
	}
	return tools
}

// A task's recall is the share of its tools among the top five of each of its steps.
func TestRecall(t *testing.T) {
	index, tasks := search.New(realTools(t)), load[[]task](t, "tasks.json")
	var recall float64
	for _, task := range tasks {
		found := map[string]bool{}
		for _, step := range task.Steps {
			for _, tool := range index.Search(step, 5) {
				found[tool.Tool] = true
			}
		}
		wanted := slices.Compact(slices.Sorted(slices.Values(task.Tools)))
		for _, name := range wanted {
			if found[name] {
				recall += 1 / float64(len(wanted)*len(tasks))
			}
		}
	}
	if t.Logf("recall %.3f over %d tasks", recall, len(tasks)); recall < 0.80 {
		t.Error("recall is below 0.80")
	}
}

// manyTools repeats the real tools under other servers' names.
func manyTools(b *testing.B, count int) (tools []*model.Tool) {
	b.Helper()
	source := realTools(b)
	for i := range count {
		tool := *source[i%len(source)]
		tool.Server = fmt.Sprint(tool.Server, i/len(source))
		tool.Name = "mcp__" + tool.Server + "__" + tool.Tool
		tools = append(tools, &tool)
	}
	return tools
}

func BenchmarkSearch10000(b *testing.B) {
	index := search.New(manyTools(b, 10_000))
	var steps []string
	for _, task := range load[[]task](b, "tasks.json") {
		steps = append(steps, task.Steps...)
	}
	for i := 0; b.Loop(); i++ {
		index.Search(steps[i%len(steps)], 5)
	}
}

func BenchmarkNew1000(b *testing.B) {
	tools := manyTools(b, 1_000)
	for b.Loop() {
		search.New(tools)
	}
}
