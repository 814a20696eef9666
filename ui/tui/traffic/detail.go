package traffic

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/markdown"
)

const (
	// maxShownChars bounds what is laid out of one message. Copying and $EDITOR get all that the buffer has.
	maxShownChars = 64_000
	// maxTimeline bounds the lines of an exchange's progress; the latest show.
	maxTimeline = 8
)

// describe draws the selected frame, then the rest of its exchange: progress and
// cancellation by a line each, and the request or response in full.
func (v *View) describe(selected *frame, width int) []string {
	t := v.env.Theme
	lines := v.message(selected, width)
	var timeline, whole []string
	for _, f := range v.buffer.exchange(selected) {
		switch {
		case f == selected:
		case f.Kind == model.FrameRequest || f.Kind == model.FrameResponse:
			whole = append(append(whole, ""), v.message(f, width)...)
		default:
			clock := t.Muted.Render(v.env.Local(f.Time).Format(preciseTime))
			timeline = append(timeline, arrow(t, f)+" "+clock+" "+strings.TrimPrefix(f.name(), "notifications/")+" "+f.about())
		}
	}
	if earlier := len(timeline) - maxTimeline; earlier > 0 {
		timeline = append([]string{t.Muted.Render(fmt.Sprintf("… %d earlier", earlier))}, timeline[earlier:]...)
	}
	if len(timeline) > 0 {
		lines = append(append(lines, ""), timeline...)
	}
	switch {
	case selected.Kind == model.FrameRequest && v.buffer.response(selected) == nil:
		whole = append(whole, "", t.Muted.Render("No response has come."))
	case selected.Request != 0 && v.buffer.request(selected) == nil:
		whole = append(whole, "", t.Muted.Render("The buffer has let go of its request."))
	}
	return append(lines, whole...)
}

func (v *View) message(f *frame, width int) []string {
	t := v.env.Theme
	facts := []string{v.env.Local(f.Time).Format(preciseTime), kit.Bytes(f.Size)}
	if f.Latency > 0 {
		facts = append(facts, v.env.Took(f.Latency))
	}
	if f.Status != 0 {
		facts = append(facts, statusStyle(t, f.Status).Render("HTTP "+strconv.Itoa(f.Status)))
	}
	kind := t.Strong.Render(string(f.Kind))
	if f.Failed {
		kind = t.Bad.Render("✗ " + string(f.Kind))
	}
	lines := kit.Wrap(arrow(t, f)+" "+kind+"  "+t.Muted.Render(strings.Join(facts, " · ")), width)
	for _, repair := range f.Repairs {
		lines = append(lines, t.Warn.Each(kit.Hang("! ", "  ", kit.Wrap("repaired: "+safe.Line(repair), width-2)))...)
	}
	if f.Clipped {
		lines = append(lines, t.Warn.Each(kit.Wrap("! The buffer keeps only the start of a message this large.", width))...)
	}
	if len(f.Body) > 0 {
		lines = append(lines, markdown.JSON(t, []byte(safe.Clip(f.text(), maxShownChars)), width)...)
	}
	return lines
}
