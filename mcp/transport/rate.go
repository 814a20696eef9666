package transport

import (
	"sync"
	"time"
)

// Rate admits so many things a second. It is safe for concurrent use.
type Rate struct {
	PerSecond int

	mu    sync.Mutex
	since time.Time
	count int
}

// Admit reports whether one more fits into the present second.
func (r *Rate) Admit() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now := time.Now(); now.Sub(r.since) >= time.Second {
		r.since, r.count = now, 0
	}
	r.count++
	return r.count <= r.PerSecond
}
