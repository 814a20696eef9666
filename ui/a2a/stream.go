package a2a

import (
	"context"
	"iter"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
)

// link is a place in the chain of a task's events. The task holds only the end,
// so an event lives until the slowest stream has passed it, and no stream holds
// up another.
type link struct {
	ready chan struct{} // closed once the fields below are set
	event sdk.Event
	last  bool // the task has ended, or now waits for input
	next  *link
}

func newLink() *link { return &link{ready: make(chan struct{})} }

// fill puts an event at the end of the chain, and returns the new end.
func (l *link) fill(event sdk.Event, last bool) *link {
	l.event, l.last, l.next = event, last, newLink()
	close(l.ready)
	return l.next
}

// stream is a snapshot of a task, and all that happens after it.
type stream struct {
	first *sdk.Task
	next  *link
}

// all yields the snapshot, then each event until the task ends or waits for input.
func (s *stream) all(ctx context.Context) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) {
		for more := yield(s.first, nil); more; s.next = s.next.next {
			select {
			case <-s.next.ready:
				more = yield(s.next.event, nil) && !s.next.last
			case <-ctx.Done():
				yield(nil, ctx.Err())
				return
			}
		}
	}
}

func (s *stream) wait(ctx context.Context) error {
	for _, err := range s.all(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}
