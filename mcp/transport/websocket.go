package transport

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	"github.com/coder/websocket"

	"github.com/patchbay-mcp/patchbay/model"
)

// socket carries one message in each WebSocket frame.
type socket struct {
	conn    *websocket.Conn
	closing sync.Once
}

func openWebSocket(ctx context.Context, config Config, target *url.URL) (link, error) {
	options := &websocket.DialOptions{HTTPClient: config.Client, Subprotocols: []string{"mcp"}}
	conn, response, err := websocket.Dial(ctx, target.String(), options) //nolint:bodyclose // the library owns the body
	switch {
	case err == nil:
		conn.SetReadLimit(-1) // receive has the limit, and survives it
		return &socket{conn: conn}, nil
	case response != nil && response.StatusCode != http.StatusSwitchingProtocols:
		response.Request.URL = target // as the user wrote it, not as http
		return nil, config.refused(response)
	}
	return nil, explainFailure(ctx, target, err)
}

func (s *socket) receive() (packet Packet, err error) {
	_, frame, err := s.conn.Reader(context.Background())
	if err == nil {
		packet, err = readWhole(frame, model.MaxMessageBytes)
	}
	if packet.Oversize {
		_, err = io.Copy(io.Discard, frame)
	}
	if err != nil {
		return Packet{}, fmt.Errorf("the WebSocket closed: %w", err)
	}
	return packet, nil
}

// send hides ctx from the library, which would close the socket when it ends.
func (s *socket) send(ctx context.Context, message []byte) error {
	written := make(chan error, 1)
	go func() { written <- s.conn.Write(context.Background(), websocket.MessageText, message) }()
	select {
	case err := <-written:
		if err != nil {
			return fmt.Errorf("the WebSocket closed: %w", err)
		}
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *socket) close() {
	s.closing.Do(func() {
		go func() { _ = s.conn.Close(websocket.StatusNormalClosure, "") }() // it waits for the server's reply
	})
}
