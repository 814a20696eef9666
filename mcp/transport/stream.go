package transport

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// link is a transport on which all messages arrive in one sequence.
type link interface {
	// receive blocks until a packet arrives or the link ends. One goroutine calls it.
	receive() (Packet, error)
	// send returns by the time ctx ends.
	send(ctx context.Context, message []byte) error
	// close does not block, and may be called again.
	close()
}

// stream is the SDK's view of a link. The peer runs on the SDK's own reading
// goroutine, so it has seen every earlier message when a call returns.
type stream struct {
	link  link
	peer  Peer
	ready []*jsonrpc.Response
}

func (s *stream) Read(context.Context) (jsonrpc.Message, error) {
	for len(s.ready) == 0 {
		packet, err := s.link.receive()
		if err != nil {
			s.peer.Closed(err)
			return nil, err
		}
		s.ready = s.peer.Received(context.Background(), packet)
	}
	next := s.ready[0]
	s.ready = s.ready[1:]
	return next, nil
}

func (s *stream) Write(ctx context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	sent := s.peer.Sending(ctx, data)
	if sent == nil {
		return nil
	}
	err = s.link.send(ctx, data)
	sent(err)
	return err
}

func (s *stream) Close() error {
	s.link.close()
	return nil
}

func (*stream) SessionID() string { return "" }
