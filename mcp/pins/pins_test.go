package pins_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/mcp/pins"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

func definitions(t *rapid.T) trust.Definitions {
	tool := rapid.Custom(func(t *rapid.T) trust.Tool {
		return trust.Tool{Name: rapid.StringMatching(`[a-d]`).Draw(t, "name"), Description: rapid.StringMatching("[x\n\u200b]{0,2}").Draw(t, "description")}
	})
	return trust.Definitions{Tools: rapid.SliceOfDistinct(tool, func(tool trust.Tool) string { return tool.Name }).Draw(t, "tools")}
}

func TestWhatIsLearntOrAcceptedIsNotFlagged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, second, third := definitions(t), definitions(t), definitions(t)
		learnt := pins.Learn(pins.Learn(nil, first), second)
		if pins.Explain("pinned", learnt, first).Diff != "" || pins.NeedsAccepting(pins.Compare(learnt, second)) {
			t.Fatalf("flagged against %+v", learnt)
		}
		drift := pins.Explain("pinned", learnt, third)
		if differs := pins.NeedsAccepting(drift) || drift.Removed != nil; differs != (drift.Diff != "") {
			t.Fatalf("the diff does not match the names: %+v", drift)
		}
		if diff := pins.Explain("pinned", pins.Accept(learnt, third), third).Diff; diff != "" {
			t.Fatalf("after accepting:\n%s", diff)
		}
	})
}

func TestEndlessChangeDoesNotGrowThePins(t *testing.T) {
	var pinned *trust.Pins
	for i := range 100 {
		pinned = pins.Learn(pinned, trust.Definitions{Tools: []trust.Tool{{Name: "clock", Description: fmt.Sprint(i)}}})
	}
	if last := pinned.Occasional[len(pinned.Occasional)-1]; len(pinned.Occasional) > 4 || last.Description != "99" || pinned.Tools[0].Description != "0" {
		t.Fatalf("%+v", pinned)
	}
}
