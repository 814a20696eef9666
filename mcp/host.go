// Package mcp is the host of a workspace's MCP servers: it decides which may
// start, keeps them connected, and gives what they offer as one catalogue.
//
// A server is one declaration in force. A run is the goroutine that keeps a
// server connected, and a link is one of its connections. One mutex guards them
// all, and is never held while waiting for a server. Events leave in order as
// that mutex is released, after the catalogue has caught up with them.
package mcp

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchbay-mcp/patchbay/mcp/child"
	"github.com/patchbay-mcp/patchbay/mcp/monitor"
	"github.com/patchbay-mcp/patchbay/mcp/transport"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/config"
	"github.com/patchbay-mcp/patchbay/store/skill"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

// closePatience bounds each wait on the way out. It is reached only when something hangs.
const closePatience = 250 * time.Millisecond

// Config describes a host.
type Config struct {
	Store *config.Store
	// Masker learns the credentials of the settings and of the servers that may start.
	Masker *safe.Masker
	// Version is patchbay's own.
	Version string
	// Trace, if set, receives every wire frame as a line of JSON.
	Trace io.Writer
	// Debug, if set, receives every line of the servers' logs.
	Debug io.Writer
}

// Host implements [model.Host].
type Host struct {
	config   Config
	records  trust.Store
	writer   trust.Writer
	monitor  *monitor.Monitor
	watchdog child.Watchdog
	ctx      context.Context
	cancel   context.CancelFunc
	runs     sync.WaitGroup

	settings atomic.Pointer[model.Settings]
	catalog  atomic.Pointer[model.Catalog]

	// applying keeps the reading of settings and records in the order in which they take effect.
	applying sync.Mutex

	mu      sync.Mutex
	servers map[string]*server
	byName  []*server // the cache of sorted; nil once servers has changed
	// eager is true once every usable server is to be connected.
	eager bool
	// slots holds a token for each server that is starting.
	slots       chan struct{}
	localSkills []skill.Local
	// warnings are those about the settings as they now are.
	warnings []model.Warning
	outbox
}

var _ model.Host = (*Host)(nil)

// New loads the settings and registers their credentials. It starts nothing.
func New(config Config) (*Host, error) {
	if config.Masker == nil {
		config.Masker = &safe.Masker{}
	}
	h := &Host{config: config, records: trust.In(config.Store.Workspace.ConfigDir), monitor: monitor.New(config.Trace, config.Debug)}
	h.writer.Store, h.writer.Failed = h.records, h.recordFailed
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.catalog.Store(&model.Catalog{})
	if err := h.reload(); err != nil {
		h.cancel()
		return nil, err
	}
	return h, nil
}

// Start connects all the servers that may start, in the background, now and after each change of settings.
func (h *Host) Start() {
	h.mu.Lock()
	defer h.unlock()
	h.eager = true
	for _, s := range h.sorted() {
		if s.standing.usable() {
			s.start()
		}
	}
}

// Close disconnects every server and stores what was learnt of them. It does
// not wait for a process to leave.
func (h *Host) Close() {
	h.mu.Lock()
	h.cancel()
	h.unlock()
	ended := make(chan struct{})
	go func() {
		h.runs.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(closePatience):
	}
	h.watchdog.Close()
	h.writer.Flush()
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	h.monitor.Flush(ctx)
}

// Settings implements [model.Host].
func (h *Host) Settings() *model.Settings { return h.settings.Load() }

// Catalog implements [model.Host].
func (h *Host) Catalog() *model.Catalog { return h.catalog.Load() }

func (h *Host) limits() model.Limits { return h.Settings().Limits }

func (h *Host) workspace() model.Workspace { return h.config.Store.Workspace }

func (h *Host) mask(text string) string { return h.config.Masker.String(text) }

func (h *Host) maskError(err error) error { return transport.Masked(h.config.Masker, err) }
