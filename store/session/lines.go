package session

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/disk"
)

// lineFile is a file of whole lines that only grows. A line counts once its
// line feed is written; what follows the last one is cut off before the next write.
type lineFile struct {
	path     string
	size     int64 // of the whole lines
	file     *os.File
	unsynced bool
}

func (f *lineFile) append(line []byte) error {
	if f.file == nil {
		file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, disk.FileMode)
		if err != nil {
			return err
		}
		if err := file.Truncate(f.size); err != nil {
			return errors.Join(err, file.Close())
		}
		f.file = file
	}
	if _, err := f.file.WriteAt(line, f.size); err != nil {
		_ = f.file.Truncate(f.size) // if this fails too, readers still ignore the torn line
		return err
	}
	f.size += int64(len(line))
	f.unsynced = true
	return nil
}

func (f *lineFile) sync() error {
	if !f.unsynced {
		return nil
	}
	f.unsynced = false
	return f.file.Sync()
}

func (f *lineFile) close() error {
	if f.file == nil {
		return nil
	}
	file := f.file
	f.file = nil
	return file.Close()
}

// readLines parses each whole line that it can, and returns the size of all the whole lines.
func readLines[T any](path string, parse func([]byte) (T, error)) (items []T, size int64, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("read the conversation: %w", err)
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	items = slices.Grow(items, bytes.Count(data, []byte("\n")))
	for line := range bytes.Lines(data) {
		if item, err := parse(line); err == nil {
			items = append(items, item)
		}
	}
	return items, int64(len(data)), nil
}

// readJournal puts a warning in the place of each line that it cannot read.
func readJournal(dir string) ([]model.Record, int64, error) {
	path, number := filepath.Join(dir, journalFile), 0
	return readLines(path, func(line []byte) (model.Record, error) {
		number++
		record, err := model.ParseRecord(line)
		if err != nil {
			record = model.Record{Event: model.Warning{
				Code:    "journal_damaged",
				Message: fmt.Sprintf("%s, line %d, cannot be read (%v); the conversation goes on without it", path, number, err),
			}}
		}
		return record, nil
	})
}

func parseAuditEntry(line []byte) (entry model.AuditEntry, err error) {
	err = json.Unmarshal(line, &entry)
	return entry, err
}

const titleLength = 80

// readTitle names a conversation after how it began.
func readTitle(dir string) string {
	file, err := os.Open(filepath.Join(dir, journalFile))
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(file).ReadBytes('\n')
	record, _ := model.ParseRecord(line)
	var title []rune
	switch e := record.Event.(type) {
	case model.UserSaid:
		title = []rune(safe.Line(e.Text))
	case model.PipelineStarted:
		title = []rune("pipeline " + safe.Line(e.File.Name))
	}
	if len(title) > titleLength {
		title = append(title[:titleLength-1], '…')
	}
	return string(title)
}
