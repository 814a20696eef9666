package transport

import (
	"bytes"
	"errors"
	"fmt"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/patchbay-mcp/patchbay/mcp/jsonview"
	"github.com/patchbay-mcp/patchbay/model"
)

// ErrTooDeep is the error for a message past [model.MaxNesting].
var ErrTooDeep = errors.New("it is nested too deeply")

var errNotJSON = errors.New("it is not valid JSON")

// Envelope holds the members of a JSON-RPC message as slices of its bytes.
// Those that are absent or null are nil, except that Result may be null.
type Envelope struct {
	Version, ID, Method, Params, Result, Error jsonview.Value
}

// ParseEnvelope splits a message and checks that it is JSON. With an error it
// still gives the members that it could tell apart.
func ParseEnvelope(data []byte) (Envelope, error) {
	envelope, depth := SplitEnvelope(data)
	if depth > model.MaxNesting {
		return envelope, fmt.Errorf("%w: the limit is %d levels", ErrTooDeep, model.MaxNesting)
	}
	// The depth comes first, because the validator recurses.
	if !fastjson.Valid(data) {
		return envelope, errNotJSON
	}
	return envelope, nil
}

// SplitEnvelope is [ParseEnvelope] without the checks.
func SplitEnvelope(data []byte) (envelope Envelope, depth int) {
	depth = Split(data, func(name, value []byte) {
		if string(value) == "null" && string(name) != "result" {
			return
		}
		switch string(name) {
		case "jsonrpc":
			envelope.Version = value
		case "id":
			envelope.ID = value
		case "method":
			envelope.Method = value
		case "params":
			envelope.Params = value
		case "result":
			envelope.Result = value
		case "error":
			envelope.Error = value
		}
	})
	return envelope, depth
}

// Split visits the members of an object, or the elements of an array with a
// nil name, and returns the deepest nesting. It copies nothing, checks nothing,
// and passes over strings at the speed of a byte search.
func Split(data []byte, visit func(name, value []byte)) (deepest int) {
	var name []byte
	depth, from := 0, 0
	for i := 0; i < len(data); i++ {
		switch c := data[i]; c {
		case '"':
			i = stringEnd(data, i)
		case '{', '[':
			if depth++; depth == 1 {
				from = i + 1
			}
			deepest = max(deepest, depth)
		case ':':
			if depth == 1 {
				name, from = bytes.Trim(data[from:i], "\" \t\r\n"), i+1
			}
		case ',', '}', ']':
			if depth == 1 {
				if value := bytes.TrimSpace(data[from:i]); len(value) > 0 {
					visit(name, value[:len(value):len(value)])
				}
				name, from = nil, i+1
			}
			if c != ',' {
				depth = max(0, depth-1)
			}
		}
	}
	return deepest
}

// stringEnd returns the index of the quote that closes the string opened at start.
func stringEnd(data []byte, start int) int {
	for end := start + 1; ; end++ {
		next := bytes.IndexByte(data[end:], '"')
		if next < 0 {
			return len(data)
		}
		end += next
		escapes := 0
		for data[end-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return end
		}
	}
}
