package traffic

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/agent"
	"github.com/patchbay-mcp/patchbay/model/engine"
	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/form"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// request is a JSON-RPC request as its form holds it.
type request struct {
	Server string          `json:"server,omitempty"`
	Method string          `json:"method,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
}

const requestSchema = `{"type":"object","required":["server","method"],"additionalProperties":false,"properties":{
	"server":{"title":"Server","enum":%s},
	"method":{"title":"Method","type":"string"},
	"params":{"title":"Params","type":"object"}}}`

// unsendable says why a frame's request cannot be sent again, or is empty if it can.
func (v *View) unsendable(f *frame) string {
	switch request := v.buffer.request(f); {
	case request == nil || request.Direction != model.Sent:
		return "this is no request of patchbay's"
	case request.Clipped:
		return "the buffer has only the start of this request"
	}
	return ""
}

// requestOf reads a sent request, without the metadata that the connection adds anew to each one.
func requestOf(f *frame) request {
	var params schema.Members
	for _, member := range schema.ParseMembers(schema.ParseMembers(f.Body).Get("params")) {
		if member.Name == "_meta" {
			own := slices.DeleteFunc(schema.ParseMembers(member.Value), func(m schema.Member) bool {
				return m.Name == "progressToken" || strings.HasPrefix(m.Name, "io.modelcontextprotocol/")
			})
			if member.Value = own.JSON(); len(own) == 0 {
				continue
			}
		}
		params = append(params, member)
	}
	return request{Server: f.Server, Method: f.Method, Params: params.JSON()}
}

// composeNew starts from the last request that was written, so that a refused one is not lost.
func (v *View) composeNew() {
	draft := v.draft
	if selected, ok := v.list.Selected(); ok && draft.Server == "" {
		draft.Server = selected.Server
	} else if draft.Server == "" {
		draft.Server = v.env.State.Servers[0].Name
	}
	v.compose("New request", draft, "method")
}

func (v *View) compose(title string, draft request, focus string) {
	servers := []string{}
	for _, server := range v.env.State.Servers {
		servers = append(servers, server.Name)
	}
	choices, _ := json.Marshal(servers) // strings always encode
	values := schema.Members{{Name: "server", Value: schema.Quote(draft.Server)}}
	if draft.Method != "" {
		values.Set("method", schema.Quote(draft.Method))
	}
	if draft.Params != nil {
		values.Set("params", draft.Params)
	}
	f := form.New(v.env, fmt.Appendf(nil, requestSchema, choices))
	f.Load(values.JSON())
	f.Focus(focus)
	f.Suggest(suggestMethods)
	f.Dialog(title, "send", func(_ context.Context, values json.RawMessage) error {
		return agent.CheckUnmasked(values)
	}, func(values json.RawMessage) {
		v.draft = request{}
		_ = json.Unmarshal(values, &v.draft) // the form has checked them
		v.send(v.draft)
	})
}

func suggestMethods(_ context.Context, name, prefix string, _ json.RawMessage) ([]string, error) {
	methods := []string{
		"tools/list", "tools/call", "resources/list", "resources/read", "resources/templates/list",
		"prompts/list", "prompts/get", "completion/complete", "logging/setLevel", "ping",
	}
	return slices.DeleteFunc(methods, func(method string) bool { return name != "method" || !strings.Contains(method, prefix) }), nil
}

// send makes the request as any call by hand is made, and then selects its response.
func (v *View) send(r request) {
	invocation := engine.Invocation{
		Request: model.Request{Kind: model.RequestRaw, Server: r.Server, Name: r.Method, Arguments: r.Params},
		Confirm: true, Call: agent.NewCallID(),
	}
	v.panes.Focus = listPane
	v.list.SetQuery("")
	v.setFilter(filter{})
	v.list.Move(len(v.list.Shown()))
	sender := v.env.Engine
	kit.Async(v.env, func(ctx context.Context) (model.Reply, error) {
		return sender.Invoke(ctx, invocation)
	}, func(_ model.Reply, err error) {
		v.fetch()
		v.list.Select(func(f *frame) bool {
			return f.Call == invocation.Call && f.Kind == model.FrameResponse && f.Direction == model.Received
		})
		switch model.FaultOf(err) {
		case "":
			v.env.Note(r.Server + " answered " + r.Method)
		case model.FaultInterrupted:
			v.env.Note(err.Error())
		default:
			v.env.Fail(err)
		}
	})
}
