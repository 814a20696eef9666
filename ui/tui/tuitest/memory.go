package tuitest

import (
	"fmt"
	"io/fs"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
)

// memory is a store of conversations, and each of them, that keeps only artifacts, under steady names.
type memory struct {
	mu        sync.Mutex
	artifacts map[string][]byte
}

func (m *memory) Create(string) (model.Session, error) { return m, nil }
func (*memory) List() ([]model.SessionInfo, error)     { return nil, nil }
func (*memory) Read(string) ([]model.Record, error)    { return nil, fs.ErrNotExist }
func (*memory) ID() string                             { return "test" }
func (*memory) Append(model.Record) error              { return nil }
func (*memory) Audit(model.AuditEntry) error           { return nil }
func (*memory) Saved() bool                            { return true }
func (*memory) Sync() error                            { return nil }
func (*memory) Close() error                           { return nil }

func (*memory) Open(string) (model.Session, []model.Record, error) { return nil, nil, fs.ErrNotExist }

func (m *memory) Save(server, tool, mimeType string, data []byte) (model.Artifact, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.artifacts == nil {
		m.artifacts = map[string][]byte{}
	}
	id := fmt.Sprint("artifact-", len(m.artifacts)+1)
	m.artifacts[id] = data
	return model.Artifact{ID: id, Path: "/results/" + server + "/" + tool + "/" + id, MIMEType: mimeType, Size: len(data)}, nil
}

func (m *memory) Load(id string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if data, ok := m.artifacts[id]; ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}
