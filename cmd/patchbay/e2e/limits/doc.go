// Package limits tries the limits of docs/limits.md through the built binary: at
// each limit and just past it, under a cap on memory and time.
package limits
