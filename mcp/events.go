package mcp

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/patchbay-mcp/patchbay/mcp/listing"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

var errClosed = errors.New("patchbay is closing")

// outbox holds what a change under the host's mutex has yet to make known.
type outbox struct {
	events    []model.Event
	observers []*func(model.Event)
	// learnt goes to the writer together, so that one change writes a record once.
	learnt map[model.ServerID][]func(*trust.Record)
	// changed is closed at the next change. It is nil while nobody waits for one.
	changed chan struct{}
}

func (o *outbox) emit(event model.Event) { o.events = append(o.events, event) }

func (o *outbox) store(id model.ServerID, change func(*trust.Record)) {
	if o.learnt == nil {
		o.learnt = map[model.ServerID][]func(*trust.Record){}
	}
	o.learnt[id] = append(o.learnt[id], change)
}

// unlock ends a change: it publishes the change, wakes all who wait, and releases the mutex.
func (h *Host) unlock() {
	h.publish()
	if h.changed != nil {
		close(h.changed)
		h.changed = nil
	}
	h.mu.Unlock()
}

func (h *Host) publish() {
	for id, changes := range h.learnt {
		h.writer.Queue(id, changes...)
	}
	clear(h.learnt)
	events := h.events
	h.events = nil
	if slices.ContainsFunc(events, altersCatalog) {
		h.catalog.Store(h.snapshot())
	}
	for _, event := range events {
		if change, ok := event.(model.CatalogChanged); ok {
			change.Catalog = h.Catalog()
			event = change
		}
		for _, observer := range h.observers {
			(*observer)(event)
		}
	}
}

func altersCatalog(event model.Event) bool {
	switch event.(type) {
	case model.ServerStatus, model.CatalogChanged:
		return true
	}
	return false
}

func (h *Host) snapshot() *model.Catalog {
	catalog := &model.Catalog{LocalSkills: h.localSkillList(), Servers: slices.Grow([]model.ServerStatus(nil), len(h.servers))}
	for _, s := range h.sorted() {
		if catalog.Servers = append(catalog.Servers, s.status); s.offer != nil {
			catalog.Offers = append(catalog.Offers, s.offer)
		}
	}
	return catalog
}

// sorted returns the servers by name, in a slice that is never changed.
func (h *Host) sorted() []*server {
	if h.byName == nil {
		for _, name := range slices.Sorted(maps.Keys(h.servers)) {
			h.byName = append(h.byName, h.servers[name])
		}
	}
	return h.byName
}

// Observe implements [model.Host].
func (h *Host) Observe(observer func(model.Event)) (stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	catalog, warnings := h.Catalog(), slices.Clone(h.warnings)
	for _, s := range h.sorted() {
		observer(s.status)
		warnings = append(warnings, s.warnings...)
	}
	if len(catalog.LocalSkills) > 0 {
		observer(model.CatalogChanged{Skills: len(catalog.LocalSkills), Catalog: catalog})
	}
	for _, offer := range catalog.Offers {
		change := listing.Change(offer.Server.Name, nil, offer)
		change.Catalog = catalog
		observer(change)
	}
	for _, warning := range warnings {
		observer(warning)
	}
	h.observers = append(h.observers, &observer)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.observers = slices.DeleteFunc(h.observers, func(o *func(model.Event)) bool { return o == &observer })
	}
}

// until runs done under the mutex, now and after each change, until it reports true.
func (h *Host) until(ctx context.Context, done func() bool) error {
	for {
		h.mu.Lock()
		finished := done()
		if len(h.events) > 0 {
			h.unlock()
			if finished {
				return nil
			}
			continue
		}
		if !finished && h.changed == nil {
			h.changed = make(chan struct{})
		}
		changed := h.changed
		h.mu.Unlock()
		if finished {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-h.ctx.Done():
			return errClosed
		}
	}
}

// signal fills a channel of one slot, if it is empty.
func signal(slot chan struct{}) {
	select {
	case slot <- struct{}{}:
	default:
	}
}

// drain empties a channel of one slot.
func drain(slot chan struct{}) {
	select {
	case <-slot:
	default:
	}
}
