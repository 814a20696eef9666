package traffic

import (
	"encoding/json"
	"io"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

func (v *View) askExportPath() {
	frames := make([]model.Frame, len(v.list.Shown()))
	for i, f := range v.list.Shown() {
		frames[i] = f.Frame
	}
	count := kit.Count(len(frames), "frame")
	suggested := v.env.Local(v.env.Now()).Format("traffic-20060102-150405.jsonl")
	v.env.Prompt("Export", "Write the "+count+" in the list, as JSON Lines, to:", suggested, func(name string) {
		v.env.Export(name, "Wrote "+count+" to "+name, func(file io.Writer) error { return writeLines(file, frames) })
	})
}

func writeLines(file io.Writer, frames []model.Frame) (err error) {
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	for i := 0; i < len(frames) && err == nil; i++ {
		err = encoder.Encode(frames[i])
	}
	return err
}
