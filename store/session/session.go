package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/artifact"
	"github.com/patchbay-mcp/patchbay/store/disk"
)

// layout versions a session folder and every format in it.
const layout = 1

type metadata struct {
	Layout  int       `json:"layout"`
	Created time.Time `json:"created"`
	Dir     string    `json:"cwd"`
	// Continues is the conversation of unknown layout that this one carries on.
	Continues string `json:"continues,omitempty"`
}

func readMetadata(dir string) (meta metadata, known bool) {
	data, err := os.ReadFile(filepath.Join(dir, metadataFile))
	if err != nil || json.Unmarshal(data, &meta) != nil {
		return metadata{}, false
	}
	return meta, meta.Layout == layout
}

// session is an open conversation. It makes its folder on the first write.
type session struct {
	id, dir   string
	meta      metadata
	artifacts artifact.Store

	mu             sync.Mutex
	lock           *flock.Flock // nil until the folder is ours
	journal, audit lineFile
	closed         bool
}

func (s Store) newSession(id string, meta metadata) *session {
	dir := s.dir(id)
	return &session{
		id: id, dir: dir, meta: meta, artifacts: s.artifacts(id, meta),
		journal: lineFile{path: filepath.Join(dir, journalFile)},
		audit:   lineFile{path: filepath.Join(dir, auditFile)},
	}
}

func claim(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(disk.FileMode))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("lock conversation %s: %w", filepath.Base(dir), err)
	case !locked:
		return nil, fmt.Errorf("conversation %s is open in another patchbay; close it there first", filepath.Base(dir))
	}
	return lock, nil
}

// takeOver locks an existing folder and reads its journal.
func (s *session) takeOver() (records []model.Record, err error) {
	if s.lock, err = claim(s.dir); err != nil {
		return nil, err
	}
	if records, s.journal.size, err = readJournal(s.dir); err != nil {
		return nil, err
	}
	_, s.audit.size, err = readLines(s.audit.path, func([]byte) (struct{}, error) { return struct{}{}, nil })
	return records, err
}

// write runs a change to the folder, which it makes first if need be.
func (s *session) write(change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.makeFolder()
	if err == nil {
		err = change()
	}
	if err != nil {
		return fmt.Errorf("save the conversation: %w; free some space or check the folder, then go on. What was saved before is whole", err)
	}
	return nil
}

func (s *session) makeFolder() error {
	if s.closed {
		return os.ErrClosed
	}
	if s.lock != nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(s.dir), disk.FolderMode); err != nil {
		return err
	}
	// Mkdir fails on a folder that exists, so a new conversation never writes into an old one.
	if err := os.Mkdir(s.dir, disk.FolderMode); err != nil {
		return err
	}
	lock, err := claim(s.dir)
	if err == nil {
		marker, _ := json.Marshal(s.meta)
		if err = os.WriteFile(filepath.Join(s.dir, metadataFile), append(marker, '\n'), disk.FileMode); err == nil {
			s.lock = lock
			return nil
		}
		_ = lock.Unlock()
	}
	_ = os.RemoveAll(s.dir)
	return err
}

func (s *session) ID() string { return s.id }

func (*session) Saved() bool { return true }

func (s *session) Append(record model.Record) error {
	line, err := record.Line()
	if err != nil {
		return err
	}
	return s.write(func() error { return s.journal.append(line) })
}

func (s *session) Audit(entry model.AuditEntry) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	return s.write(func() error { return s.audit.append(append(line, '\n')) })
}

func (s *session) Save(server, tool, mimeType string, data []byte) (model.Artifact, error) {
	if err := s.write(func() error { return nil }); err != nil {
		return model.Artifact{}, err
	}
	return s.artifacts.Save(server, tool, mimeType, data)
}

func (s *session) Load(id string) ([]byte, error) { return s.artifacts.Load(id) }

func (s *session) Sync() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Side by side, the two syncs share one commit of the file system.
	audited := make(chan error)
	go func() { audited <- s.audit.sync() }()
	if err := errors.Join(s.journal.sync(), <-audited); err != nil {
		return fmt.Errorf("save the conversation: %w", err)
	}
	return nil
}

func (s *session) Close() error {
	err := s.Sync()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	err = errors.Join(err, s.journal.close(), s.audit.close())
	if s.lock != nil {
		err = errors.Join(err, s.lock.Unlock())
	}
	return err
}

// unsaved is a conversation of which only artifacts are kept.
type unsaved struct {
	artifact.Store
	id string
}

func (u unsaved) ID() string                 { return u.id }
func (unsaved) Saved() bool                  { return false }
func (unsaved) Append(model.Record) error    { return nil }
func (unsaved) Audit(model.AuditEntry) error { return nil }
func (unsaved) Sync() error                  { return nil }
func (unsaved) Close() error                 { return nil }
