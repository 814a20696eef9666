package monitor

// ring keeps the latest items, within a count and a size in bytes.
type ring[T any] struct {
	items   []T
	sizes   []int
	bytes   int
	dropped uint64
}

func (r *ring[T]) push(item T, size, maxItems, maxBytes int) {
	r.items, r.sizes, r.bytes = append(r.items, item), append(r.sizes, size), r.bytes+size
	for len(r.items) > maxItems || r.bytes > maxBytes && len(r.items) > 1 {
		clear(r.items[:1]) // so that its memory goes now, and not when the slice next grows
		r.items, r.sizes, r.bytes = r.items[1:], r.sizes[1:], r.bytes-r.sizes[0]
		r.dropped++
	}
}
