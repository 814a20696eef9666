package conn

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

const (
	// firstRawID keeps our ids clear of the SDK's. They are numbers because some gateways lose other ids.
	firstRawID = 1_000_000_000
	// cancelLimit is how long a cancellation waits for a server that does not read.
	cancelLimit = 5 * time.Second
)

// Raw sends any method with any params, and returns the first answer as it is.
// A method under notifications/ is sent as a notification, and its result is {}.
func (c *Conn) Raw(ctx context.Context, method string, params json.RawMessage, origin model.Origin) (Reply, error) {
	if len(params) > 0 && !json.Valid(params) {
		return Reply{}, model.FaultUsage.Errorf("the params of %s are not valid JSON", method)
	}
	return within(ctx, c, origin, func(k *call) (Reply, error) {
		if strings.HasPrefix(method, "notifications/") {
			return Reply{Raw: emptyObject()}, c.session().wire.Write(k.ctx, &jsonrpc.Request{Method: method, Params: params})
		}
		return k.raw(method, params)
	})
}

func (k *call) raw(method string, params json.RawMessage) (Reply, error) {
	defer k.clock.heard()
	return k.conn.request(k.ctx, func(s *session) (Reply, error) {
		return s.exchange(k.ctx, k, func(ctx context.Context, x *exchange) error {
			return s.post(ctx, x, method, s.withMeta(params, x.token))
		})
	})
}

// post makes a request that the SDK's client has no method for, on the SDK's connection.
func (s *session) post(ctx context.Context, x *exchange, method string, params json.RawMessage) error {
	id, _ := jsonrpc.MakeID(float64(firstRawID + x.token)) // a number is always an id
	err := s.wire.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: params})
	if err != nil && ctx.Err() == nil {
		return err
	}
	select {
	case <-x.settled:
	case <-ctx.Done():
		go func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelLimit)
			defer cancel()
			params, _ := json.Marshal(mcp.CancelledParams{RequestID: id.Raw()})
			_ = s.wire.Write(ctx, &jsonrpc.Request{Method: methodCancelled, Params: params}) // nobody is left to tell
		}()
	}
	return ctx.Err()
}

// withMeta adds what the protocol version demands of every request, where it
// is missing. A progress token, as in a request that is sent again, becomes ours.
func (s *session) withMeta(params json.RawMessage, token int64) json.RawMessage {
	members := schema.ParseMembers(params)
	if members == nil && len(params) > 0 {
		return params
	}
	meta := schema.ParseMembers(members.Get("_meta"))
	if meta.Get("progressToken") != nil {
		meta.Set("progressToken", strconv.AppendInt(nil, token, 10))
	}
	if s.facts.modern() {
		client, _ := json.Marshal(s.conn.implementation())
		abilities, _ := json.Marshal(capabilities())
		for _, required := range (schema.Members{
			{Name: mcp.MetaKeyProtocolVersion, Value: schema.Quote(s.facts.Protocol)},
			{Name: mcp.MetaKeyClientInfo, Value: client},
			{Name: mcp.MetaKeyClientCapabilities, Value: abilities},
		}) {
			if meta.Get(required.Name) == nil {
				meta = append(meta, required)
			}
		}
	}
	if len(meta) == 0 {
		return params
	}
	members.Set("_meta", meta.JSON())
	return members.JSON()
}
