package engine

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/patchbay-mcp/patchbay/model"
)

// Reader is one front end's place in the stream of records. It has a queue of
// its own, so a slow reader holds up nobody and loses nothing: while records
// wait, only adjacent deltas merge and progress supersedes progress.
type Reader struct {
	mu     sync.Mutex
	queue  []model.Record
	merged strings.Builder // the text of the last record, once deltas have merged into it
	closed bool
	wake   chan struct{}
}

// Next blocks until there are records, and returns all that wait. After the
// reader or its engine is closed and the queue is drained, it returns [io.EOF].
func (r *Reader) Next(ctx context.Context) ([]model.Record, error) {
	for {
		r.mu.Lock()
		batch, closed := r.queue, r.closed
		r.queue = nil
		r.mu.Unlock()
		if len(batch) > 0 {
			return batch, nil
		}
		if closed {
			return nil, io.EOF
		}
		select {
		case <-r.wake:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Close ends the subscription.
func (r *Reader) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	r.signal()
}

func (r *Reader) signal() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// push queues a record, and reports whether the reader is still open.
func (r *Reader) push(record model.Record) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.closed && !r.merge(record) {
		r.merged.Reset()
		r.queue = append(r.queue, record)
		r.signal()
	}
	return !r.closed
}

// progressBacklog is how many reports wait before newer ones supersede them,
// so that a reader which keeps up sees every step.
const progressBacklog = 64

func (r *Reader) merge(record model.Record) bool {
	if len(r.queue) == 0 {
		return false
	}
	last := &r.queue[len(r.queue)-1]
	switch e := record.Event.(type) {
	case model.TextDelta:
		if before, ok := last.Event.(model.TextDelta); ok {
			last.Event = model.TextDelta{Text: r.join(before.Text, e.Text)}
			return true
		}
	case model.ReasoningDelta:
		if before, ok := last.Event.(model.ReasoningDelta); ok {
			last.Event = model.ReasoningDelta{Text: r.join(before.Text, e.Text)}
			return true
		}
	case model.Progress:
		for i, queued := range slices.Backward(r.queue[min(progressBacklog, len(r.queue)):]) {
			if before, ok := queued.Event.(model.Progress); ok && before.ID == e.ID {
				r.queue[progressBacklog+i].Event = e
				return true
			}
		}
	}
	return false
}

func (r *Reader) join(before, next string) string {
	if r.merged.Len() == 0 {
		r.merged.WriteString(before)
	}
	r.merged.WriteString(next)
	return r.merged.String()
}

// feed numbers records and hands them to every reader in one order.
type feed struct {
	mu      sync.Mutex
	seq     uint64
	readers []*Reader
	closed  bool
}

func (f *feed) subscribe() *Reader {
	f.mu.Lock()
	defer f.mu.Unlock()
	reader := &Reader{wake: make(chan struct{}, 1), closed: f.closed}
	f.readers = append(f.readers, reader)
	return reader
}

func (f *feed) publish(records ...model.Record) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, record := range records {
		f.seq++
		record.Seq = f.seq
		f.readers = slices.DeleteFunc(f.readers, func(r *Reader) bool { return !r.push(record) })
	}
}

func (f *feed) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for _, reader := range f.readers {
		reader.Close()
	}
}
