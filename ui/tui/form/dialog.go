package form

import (
	"context"
	"encoding/json"

	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// Dialog opens the form over the view. On ctrl+s, values that fit go to submit,
// off the update loop. If that fails, the dialog stays and says why; if not, it
// closes and done runs.
func (f *Form) Dialog(title, verb string, submit func(context.Context, json.RawMessage) error, done func(json.RawMessage)) {
	d := &dialog{Form: f, title: title}
	send := func() {
		values, ok := f.Submit()
		if !ok || d.busy {
			return
		}
		d.busy = true
		kit.Async(f.env, func(ctx context.Context) (json.RawMessage, error) {
			return values, submit(ctx, values)
		}, func(values json.RawMessage, err error) {
			d.busy = false
			if f.Refuse(err); err == nil {
				f.env.Close(d)
				done(values)
			}
		})
	}
	f.Actions = []kit.Action{
		kit.Do("ctrl+s", "Submit the form", verb, send),
		kit.Do("esc", "Leave the form", "cancel", func() { f.env.Close(d) }),
	}
	f.env.Open(d)
}

type dialog struct {
	*Form
	title string
	busy  bool
}

func (d *dialog) Title() string { return d.title }

func (d *dialog) Keys() []kit.Group {
	return append([]kit.Group{{Title: d.title, Active: true, Actions: d.Actions}}, d.Form.Keys()...)
}
