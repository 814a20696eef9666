package headers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/patchbay-mcp/patchbay/mcp/child"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/store/config/credential"
)

// pipeGrace is how long a child that the helper left behind may hold its output open.
const pipeGrace = 500 * time.Millisecond

// ErrHelper marks the failure of a headersHelper.
var ErrHelper = errors.New("headersHelper")

// helper runs an entry's headersHelper. No error of it quotes what the program
// printed, on either stream.
type helper struct {
	launch model.Launch
	masker *safe.Masker
	turn   chan struct{} // held while last is read or made
	last   *printed
}

// printed is the outcome of one run.
type printed struct{ headers map[string]string }

// output returns the latest headers. It runs the program only if there are
// none, or they are the stale ones, so requests refused together share a run.
func (h *helper) output(ctx context.Context, stale *printed) (*printed, error) {
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if h.last != nil && h.last != stale {
		return h.last, nil
	}
	text, err := h.run(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w %w", ErrHelper, err)
	}
	headers, err := parseHeaders(text)
	if err != nil {
		return nil, fmt.Errorf(`%w %w; it must print one JSON object of strings, such as {"Authorization": "Bearer …"}`, ErrHelper, err)
	}
	h.masker.Add(credentials(headers)...)
	h.last = &printed{headers}
	return h.last, nil
}

func (h *helper) run(ctx context.Context) ([]byte, error) {
	words, err := schema.Split(h.launch.Expanded.HeadersHelper)
	if err != nil {
		return nil, fmt.Errorf("is not a command line: %w", err)
	} else if len(words) == 0 {
		return nil, errors.New("is blank; name a program, or remove it")
	}
	command, err := child.Command(h.launch, words[0], words[1:]...)
	if err != nil {
		return nil, cannotStart(words[0])
	}
	limited, stop := context.WithTimeout(ctx, model.HelperTimeout)
	defer stop()
	stdout := &cappedOutput{overflow: stop}
	command.Stdout, command.WaitDelay = stdout, pipeGrace
	command.Env = append(command.Env, "PATCHBAY_SERVER_NAME="+h.launch.ID.Name, "PATCHBAY_SERVER_URL="+h.launch.Expanded.URL)
	switch err := child.Run(limited, command); {
	case command.Process == nil:
		return nil, cannotStart(words[0])
	case stdout.overflowed:
		return nil, fmt.Errorf("printed more than %d KiB; make it print the headers alone", model.MaxHelperBytes>>10)
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.text, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("was stopped: %w", ctx.Err())
	case limited.Err() != nil:
		return nil, fmt.Errorf("did not finish in %v; it must not wait for input, so run it yourself to see what holds it up", model.HelperTimeout)
	default:
		return nil, fmt.Errorf("failed with %w; its output may be secret, so run it yourself to see why", err)
	}
}

func cannotStart(program string) error {
	return fmt.Errorf("cannot start %q; it runs without a shell, so name a program or an executable script with a #! line", program)
}

// cappedOutput collects up to [model.MaxHelperBytes].
type cappedOutput struct {
	text       []byte
	overflow   func()
	overflowed bool
}

func (c *cappedOutput) Write(piece []byte) (int, error) {
	if len(c.text)+len(piece) > model.MaxHelperBytes {
		c.overflowed = true
		c.overflow()
		return 0, errors.New("too much output")
	}
	c.text = append(c.text, piece...)
	return len(piece), nil
}

func parseHeaders(text []byte) (map[string]string, error) {
	var headers map[string]string
	if json.Unmarshal(text, &headers) != nil || headers == nil {
		return nil, errors.New("printed something else than headers")
	}
	for name, value := range headers {
		if name == "" || strings.ContainsFunc(name, outsideToken) {
			return nil, errors.New("printed a name that no header can have")
		}
		headers[name] = strings.TrimSpace(value)
		if strings.ContainsFunc(headers[name], func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			return nil, errors.New("printed a value with a line break or a control character")
		}
	}
	return headers, nil
}

func outsideToken(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

// credentials tells them from ordinary values, such as a region, as in an entry's
// own headers. A helper is there to supply one, so if none is recognised, any value may be it.
func credentials(headers map[string]string) []string {
	var found []string
	for name, value := range headers {
		found = append(found, credential.Place{Kind: credential.Header, Name: name}.Values(value)...)
	}
	if found == nil {
		return slices.Collect(maps.Values(headers))
	}
	return found
}
