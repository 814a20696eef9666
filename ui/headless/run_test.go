package headless_test

import (
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/model/modeltest"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/session"
	"github.com/patchbay-mcp/patchbay/ui/headless"
)

func TestAWarningAfterTheTurnIsKept(t *testing.T) {
	// In stream-json it is an event, and is in the result too.
	for format, want := range map[headless.Format]int{headless.Text: 1, headless.JSON: 1, headless.StreamJSON: 2} {
		var output strings.Builder
		host := modeltest.NewHost()
		run := &headless.Run{Stdout: &output, Format: format}
		run.Stderr, run.Engine = &output, engine.New(engine.Config{
			Host: host, Sessions: session.Store{Workspace: modeltest.Workspace(t)}, Models: modeltest.NewModel(modeltest.Say("The answer")), Masker: &safe.Masker{},
		})
		run.Reader = run.Engine.Subscribe()
		if err := run.Engine.Start(); err != nil {
			t.Fatal(err)
		}
		if err := run.Turn(t.Context(), model.Submit{Text: "go"}); err != nil {
			t.Fatal(err)
		}
		host.Emit(model.Warning{Code: "server_lost", Server: "lab", Message: "lab has gone"})
		if err := run.Finish(run.Engine.Close()); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSpace(output.String()), "\n")
		if strings.Count(output.String(), "lab has gone") != want || !strings.Contains(lines[len(lines)-1], "The answer") {
			t.Errorf("%s:\n%s", format, &output)
		}
	}
}
