package transport

import (
	"context"
	"time"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
)

// Pause is how long to wait after so many setbacks in a row.
func Pause(setbacks int) time.Duration {
	const doublings = 7 // enough to pass longestPause
	return min(firstPause<<min(setbacks, doublings), longestPause)
}

// Backoff spaces out the attempts to keep a stream open. The zero value is ready to use.
type Backoff struct {
	setbacks int
	woke     time.Time
}

// Wait pauses for at least so long, and longer each time that the stream has
// not lasted. It reports false if ctx ended.
func (b *Backoff) Wait(ctx context.Context, least time.Duration) bool {
	if b.setbacks++; time.Since(b.woke) > longestPause {
		b.setbacks = 0
	}
	select {
	case <-time.After(max(Pause(b.setbacks), least)):
		b.woke = time.Now()
		return true
	case <-ctx.Done():
		return false
	}
}
