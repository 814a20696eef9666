package transport

import (
	"errors"
	"fmt"

	"github.com/patchbay-mcp/patchbay/model/safe"
)

// What a caller may need to know of a failure. Test for them with [errors.Is].
var (
	// ErrNotSent marks a message that the server cannot have acted on.
	ErrNotSent = errors.New("the request was not sent")
	// ErrUnreachable marks a remote server to which no connection can be made.
	ErrUnreachable = errors.New("the server cannot be reached")
	// ErrSessionExpired marks a request refused because the server no longer knows the session.
	ErrSessionExpired = errors.New("the server no longer knows the session")
	// ErrNoEndpoint marks a URL that answers, but not as an endpoint of this transport.
	ErrNoEndpoint = errors.New("the URL is no endpoint of this transport")
)

// marked is an error that also matches others, without their words.
type marked struct {
	error
	marks []error
}

func (m *marked) Unwrap() []error { return append([]error{m.error}, m.marks...) }

// Mark returns an error that reads as err and also matches marks.
func Mark(err error, marks ...error) error { return &marked{err, marks} }

// Masked hides credentials in an error's text, and keeps what it matches.
func Masked(masker *safe.Masker, err error) error {
	if err != nil && masker.Holds([]byte(err.Error())) {
		return Mark(errors.New(masker.String(err.Error())), err)
	}
	return err
}

// Size words a count of bytes that is a whole number of mebibytes.
func Size(bytes int) string { return fmt.Sprintf("%d MiB", bytes>>20) }
