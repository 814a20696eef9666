package trust

import (
	"context"
	"sync"
	"time"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/disk"
)

// lockPatience is short, because a process that is leaving waits for these writes.
const lockPatience = 2 * time.Second

// Writer changes records in the background, so that no call waits for the disk.
type Writer struct {
	Store Store
	// Failed is told of a change that could not be stored.
	Failed func(model.ServerID, error)

	mu      sync.Mutex
	waiting map[model.ServerID][]func(*Record)
	// done is closed when the queue has run empty. It is nil while nothing is being written.
	done chan struct{}
}

// Queue has changes made soon. Those to one record keep their order.
func (w *Writer) Queue(id model.ServerID, changes ...func(*Record)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting == nil {
		w.waiting = map[model.ServerID][]func(*Record){}
	}
	w.waiting[id] = append(w.waiting[id], changes...)
	if w.done == nil {
		w.done = make(chan struct{})
		go w.drain()
	}
}

// Flush returns once the changes queued so far are stored.
func (w *Writer) Flush() {
	w.mu.Lock()
	done := w.done
	w.mu.Unlock()
	if done != nil {
		<-done
	}
}

func (w *Writer) drain() {
	for batch := w.take(); batch != nil; batch = w.take() {
		for id, changes := range batch {
			if err := w.write(id, changes); err != nil {
				w.Failed(id, err)
			}
		}
	}
}

func (w *Writer) write(id model.ServerID, changes []func(*Record)) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	return w.Store.update(ctx, id, func(r *Record) {
		for _, change := range changes {
			change(r)
		}
	}, disk.ReplaceCache)
}

func (w *Writer) take() map[model.ServerID][]func(*Record) {
	w.mu.Lock()
	defer w.mu.Unlock()
	batch := w.waiting
	if w.waiting = nil; batch == nil {
		close(w.done)
		w.done = nil
	}
	return batch
}
