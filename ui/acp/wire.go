package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// wire stands between the client and the SDK. It answers the lines that the SDK
// would drop in silence or hang up on, and knows which requests await a response.
type wire struct {
	// ready reports whether the client has initialised.
	ready func() bool

	writing sync.Mutex
	out     io.Writer

	mu   sync.Mutex
	owed int
	idle chan struct{} // closed when owed returns to zero
}

// envelope is a message without its payload. It fails to decode where the SDK's does.
type envelope struct {
	JSONRPC string            `json:"jsonrpc"`
	ID      *json.RawMessage  `json:"id"`
	Method  string            `json:"method,omitempty"`
	Error   *sdk.RequestError `json:"error,omitempty"`
}

// pass copies the client's sound lines to the SDK, until either side ends.
func (w *wire) pass(in io.Reader, feed io.Writer) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		line, err := readLine(lines)
		if len(bytes.TrimSpace(line)) > 0 {
			w.admit(line, feed)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read from the client: %w", err)
		}
	}
}

// readLine keeps enough of a line that is too long to find the id to refuse.
func readLine(lines *bufio.Reader) (line []byte, err error) {
	for {
		piece, err := lines.ReadSlice('\n')
		if len(line) < model.MaxMessageBytes {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (w *wire) admit(line []byte, feed io.Writer) {
	var message envelope
	err := json.Unmarshal(line, &message)
	isRequest, isFirst := message.ID != nil && message.Method != "", !w.ready()
	if !isRequest {
		message.ID = nil // the id of a response is not the client's
	}
	line = append(bytes.TrimSuffix(line, []byte("\n")), '\n')
	switch _, isSyntax := errors.AsType[*json.SyntaxError](err); {
	case len(line) > MaxMessageBytes:
		w.refuse(message.ID, codeInvalidRequest, "the message is over the limit of 10 MiB; send less, or a link in place of the content")
	case isSyntax:
		w.refuse(nil, codeParse, "the line is not JSON; send one JSON-RPC message a line")
	case err != nil || message.JSONRPC != "2.0":
		w.refuse(message.ID, codeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
	case isRequest && isFirst && message.Method != sdk.AgentMethodInitialize:
		w.refuse(message.ID, codeInvalidRequest, "send initialize first")
	case isRequest:
		w.owe(1)
		if _, err := feed.Write(line); err != nil {
			w.owe(-1)
		} else if isFirst {
			<-w.answered() // so that a request sent right behind initialize does not overtake it
		}
	default:
		_, _ = feed.Write(line) // fails only once the agent is ending
	}
}

func (w *wire) refuse(id *json.RawMessage, code int, reason string) {
	line, _ := json.Marshal(envelope{JSONRPC: "2.0", ID: id, Error: sdk.NewRequestError(code, reason, nil)})
	_ = w.send(append(line, '\n'))
}

// Write takes one whole message from the SDK.
func (w *wire) Write(line []byte) (int, error) {
	var message envelope
	if json.Unmarshal(line, &message) == nil && message.Method == "" {
		defer w.owe(-1)
	}
	if message.Method == sdk.ClientMethodElicitationCreate {
		return len(line), w.send(orderFields(line))
	}
	return len(line), w.send(line)
}

func (w *wire) send(line []byte) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	_, err := w.out.Write(safe.JSON(line))
	return err
}

func (w *wire) owe(change int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.owed += change; w.owed == 0 && w.idle != nil {
		close(w.idle)
		w.idle = nil
	}
}

// answered returns a channel that closes once no request awaits its response.
func (w *wire) answered() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.owed == 0 {
		done := make(chan struct{})
		close(done)
		return done
	}
	if w.idle == nil {
		w.idle = make(chan struct{})
	}
	return w.idle
}
