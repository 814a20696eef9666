// Package disk writes private files safely.
package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// The modes of all that patchbay creates in its configuration folder.
const (
	FolderMode = 0o700
	FileMode   = 0o600
)

const lockPatience = 30 * time.Second

// Replace gives a file new content, all or nothing, and durably. It writes
// through a link and keeps an existing file's mode.
func Replace(path string, data []byte) error { return replace(path, data, true) }

// ReplaceCache is [Replace] without the wait for the disk, for a file that can be made again.
func ReplaceCache(path string, data []byte) error { return replace(path, data, false) }

func replace(path string, data []byte, durable bool) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(FileMode)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), FolderMode); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err == nil && durable {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Chmod(mode), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// Lock takes the lock file at path, against other processes and other callers in this one.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), FolderMode); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(path, flock.SetPermissions(FileMode))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s, which another patchbay may hold: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
