package conn

import (
	"cmp"
	"math"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/patchbay-mcp/patchbay/model"
)

const (
	methodCancelled = "notifications/cancelled"
	// logLevel is the least that a server is asked to log.
	logLevel         = "info"
	maxProgressBytes = 1 << 10
)

// takeNotification acts on a notification. Past the rate limit it is not
// shown, but whatever a call or the catalogue depends on still has its effect.
func (s *session) takeNotification(a arrival) {
	params, shown := gjson.ParseBytes(a.Params), s.admit()
	a.frame.Kind, a.frame.Method = model.FrameNotification, a.Method.Text()
	a.carrier.pair(&a.frame)
	effect := s.effectOf(&a.frame, params, shown)
	if shown {
		s.conn.tap.Record(a.frame, a.data)
	}
	if effect != nil {
		effect()
	}
}

// effectOf pairs a notification's frame, and returns what to do once that is recorded.
func (s *session) effectOf(frame *model.Frame, params gjson.Result, shown bool) func() {
	config := s.conn.config
	switch frame.Method {
	case "notifications/tools/list_changed":
		return func() { config.ListChanged(Tools) }
	case "notifications/prompts/list_changed":
		return func() { config.ListChanged(Prompts) }
	case "notifications/resources/list_changed":
		return func() { config.ListChanged(Resources) }
	case "notifications/progress":
		if x := s.ledger.byToken(params.Get("progressToken").Int()); x != nil && x.call != nil {
			x.pair(frame)
			return func() { s.conn.report(x.call, params, shown) }
		}
	case methodCancelled:
		if request := s.asked.find(params.Get("requestId").Raw); request != nil {
			frame.Request, frame.Call = request.seq, request.callID
			return func() { request.cancel(errWithdrawn) }
		}
		if x := s.ledger.byID(params.Get("requestId").Int()); x != nil && x.method == methodListen {
			x.pair(frame)
			return func() { s.fail(x, errWithdrawn) }
		}
	case "notifications/subscriptions/acknowledged":
		if x := s.ledger.byID(params.Get("_meta." + gjson.Escape(mcp.MetaKeySubscriptionID)).Int()); x != nil {
			x.pair(frame)
			return func() { s.subscriptions.acknowledge(x, params.Get("notifications")) }
		}
	case "notifications/elicitation/complete":
		return func() { s.flows.complete(params.Get("elicitationId").String()) }
	case "notifications/resources/updated":
		if uri := params.Get("uri").Str; uri != "" && shown {
			return func() { config.ResourceUpdated(config.Masker.String(uri)) }
		}
	case "notifications/message":
		if shown && params.IsObject() {
			return func() { s.conn.logMessage(params) }
		}
	}
	return nil
}

func (c *Conn) report(call *call, params gjson.Result, shown bool) {
	if call.clock.heard(); shown && call.origin.Caller != nil {
		call.origin.Caller.Report(model.Progress{
			ID: call.origin.Call, Server: c.name(),
			Progress: finite(params.Get("progress")), Total: finite(params.Get("total")),
			Message: c.config.Masker.Head(params.Get("message").String(), maxProgressBytes),
		})
	}
}

// finite keeps 1e999 out of events, which must encode as JSON.
func finite(value gjson.Result) float64 {
	if number := value.Float(); !math.IsInf(number, 0) && !math.IsNaN(number) {
		return number
	}
	return 0
}

func (c *Conn) logMessage(params gjson.Result) {
	level := params.Get("level").Str
	if !slices.Contains([]string{"debug", "notice", "warning", "error", "critical", "alert", "emergency"}, level) {
		level = logLevel // the level is a line's source, where "patchbay" must not be claimed
	}
	line := cmp.Or(params.Get("data").String(), params.Get("message").String())
	if logger := params.Get("logger").Str; logger != "" {
		line = logger + ": " + line
	}
	c.tap.Log(level, []byte(line))
}
