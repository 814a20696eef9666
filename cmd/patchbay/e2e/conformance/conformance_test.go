// Package conformance runs the official MCP conformance suite through the built binary.
package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
)

const (
	// timed is the one scenario that judges by the clock, to a fraction of a
	// second. If it fails amid the others, it is played again alone.
	timed        = "sse-retry"
	timedReplays = 5
)

// unsupported reports whether a scenario tests an extension that patchbay does not have.
func unsupported(scenario string) bool {
	return slices.Contains([]string{"auth/dpop", "auth/dpop-nonce", "auth/enterprise-managed-authorization", "auth/wif-jwt-bearer"}, scenario)
}

func TestRequirements(t *testing.T) {
	for revision, want := range map[string]int{"2025-11-25": 18, "2026-07-28": 32} {
		t.Run(revision, func(t *testing.T) {
			required := requiredBy(t, revision)
			score(t, play(t, "--requirements", revision), required, want, want)
		})
	}
}

func TestWholeSuite(t *testing.T) {
	outcomes := play(t, "--suite", "all")
	score(t, outcomes, slices.Sorted(maps.Keys(outcomes)), 44, 48)
}

func score(t *testing.T, outcomes map[string]error, scenarios []string, want, total int) {
	t.Helper()
	passed := 0
	for _, scenario := range scenarios {
		failure, played := outcomes[scenario]
		for replay := 0; failure != nil && scenario == timed && replay < timedReplays; replay++ {
			t.Logf("playing %s alone after: %v", timed, failure)
			failure = play(t, "--scenario", timed)[timed]
		}
		switch {
		case !played:
			t.Errorf("%s was not played", scenario)
		case failure == nil:
			passed++
		case !unsupported(scenario):
			t.Errorf("%s: %v", scenario, failure)
		}
	}
	t.Logf("%d/%d", passed, len(scenarios))
	if passed < want || len(scenarios) != total {
		t.Errorf("want %d/%d", want, total)
	}
}

// requiredBy reads the suite's own list of the client scenarios that a revision scores.
func requiredBy(t *testing.T, revision string) []string {
	t.Helper()
	program, err := filepath.EvalSymlinks(e2e.Tool(t, "conformance"))
	if err != nil {
		t.Fatal(err)
	}
	var requirements struct{ Client []string }
	text, err := os.ReadFile(filepath.Join(filepath.Dir(program), "..", "requirements", revision+".yaml"))
	if err = errors.Join(err, yaml.Unmarshal(text, &requirements)); err != nil {
		t.Fatal(err)
	}
	return requirements.Client
}

// play runs the suite and returns, for each scenario, why it does not count, or nil.
func play(t *testing.T, selection ...string) map[string]error {
	t.Helper()
	suite, home := e2e.Tool(t, "conformance"), e2e.NewHome(t)
	adapter, err := os.ReadFile("adapter.mjs")
	if err != nil {
		t.Fatal(err)
	}
	home.Write("adapter.mjs", string(adapter)) // the suite cuts its command at spaces, so no path goes in it
	arguments := []string{"client", "--command", "node adapter.mjs", "-o", "results", "--timeout", strconv.FormatInt(e2e.Patience.Milliseconds(), 10)}
	run := home.Finish(home.Program(suite, append(arguments, selection...)...))

	outcomes, results := map[string]error{}, os.DirFS(filepath.Join(home.Project, "results"))
	err = fs.WalkDir(results, ".", func(path string, _ fs.DirEntry, err error) error {
		if folder, ok := strings.CutSuffix(path, "/checks.json"); ok {
			outcomes[folder[:len(folder)-len("-2006-01-02T15-04-05-000Z")]] = judge(results, folder)
		}
		return err
	})
	if err != nil || len(outcomes) == 0 {
		t.Fatalf("the suite left no results: %v\n%s%s", err, run.Stdout, run.Stderr)
	}
	return outcomes
}

// judge is stricter than the suite's summary, which ticks a scenario that ran
// no check. Here it needs a success, no failure or warning, and commands that
// ended as they should.
func judge(results fs.FS, folder string) error {
	var checks []struct{ ID, Status, Description, ErrorMessage string }
	text, err := fs.ReadFile(results, folder+"/checks.json")
	if err = errors.Join(err, json.Unmarshal(text, &checks)); err != nil {
		return err
	}
	var faults []string
	succeeded := false
	for _, check := range checks {
		succeeded = succeeded || check.Status == "SUCCESS"
		if check.Status == "FAILURE" || check.Status == "WARNING" {
			faults = append(faults, fmt.Sprintf("%s %s: %s %s", check.Status, check.ID, check.Description, check.ErrorMessage))
		}
	}
	if !succeeded {
		faults = append(faults, "no check succeeded")
	}
	if stdout, _ := fs.ReadFile(results, folder+"/stdout.txt"); string(stdout) != "finished\n" {
		faults = append(faults, "a command did not end as it should")
	}
	if len(faults) == 0 {
		return nil
	}
	commands, _ := fs.ReadFile(results, folder+"/stderr.txt")
	return fmt.Errorf("%s\n%s", strings.Join(faults, "\n"), commands)
}
