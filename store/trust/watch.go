package trust

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"

	"github.com/patchbay-mcp/patchbay/store/disk"
)

// Watch reports the path of each record that any process changes, until ctx
// ends. It returns once it is watching.
func (s Store) Watch(ctx context.Context, changed func(path string)) error {
	if err := os.MkdirAll(s.Dir, disk.FolderMode); err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		if err = watcher.Add(s.Dir); err != nil {
			_ = watcher.Close()
		}
	}
	if err != nil {
		return fmt.Errorf("watch %s: %w", s.Dir, err)
	}
	go func() {
		defer func() { _ = watcher.Close() }()
		for {
			select {
			case <-ctx.Done():
				return
			case <-watcher.Errors: //nolint:errcheck // a lost event is harmless, as a record is read afresh before each start
			case event := <-watcher.Events:
				if filepath.Ext(event.Name) == ".json" {
					changed(event.Name)
				}
			}
		}
	}()
	return nil
}
