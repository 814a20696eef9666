package traffic

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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
		path := strings.TrimSpace(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(v.env.Workspace.Dir, path)
		}
		v.env.Try("Wrote "+count+" to "+name, func(context.Context) error { return export(path, frames) })
	})
}

// export writes frames to a new private file, one a line.
func export(path string, frames []model.Frame) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; export to another name", path)
	} else if err != nil {
		return fmt.Errorf("export the traffic: %w", err)
	}
	writer := bufio.NewWriter(file)
	encoder := json.NewEncoder(writer)
	encoder.SetEscapeHTML(false)
	for i := 0; i < len(frames) && err == nil; i++ {
		err = encoder.Encode(frames[i])
	}
	if err = errors.Join(err, writer.Flush(), file.Close()); err != nil {
		return fmt.Errorf("export the traffic: %w", err)
	}
	return nil
}
