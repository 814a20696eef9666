package catalog

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/agent"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// toggleWatch starts or ends a subscription. A watched resource is read again each time it changes.
func (v *View) toggleWatch() {
	b, host := v.bench(v.subject()), v.config.Host
	watch := model.WatchResource{Server: b.server, URI: b.name, On: !b.watched}
	kit.Async(v.env, func(ctx context.Context) (bool, error) {
		return watch.On, host.Watch(ctx, watch)
	}, func(on bool, err error) {
		if err != nil {
			v.env.Fail(err)
			return
		}
		if b.watched, b.updates = on, 0; !on {
			v.env.Note("No longer watching " + b.label)
			return
		}
		v.env.Note("Watching " + b.label)
		if v.subject() == b.item && b.run == nil {
			v.submit(b, json.RawMessage("{}"), false)
		} else {
			v.reread(b)
		}
	})
}

// reread reads a resource anew and keeps the reader's place. Changes that come meanwhile cost one more read.
func (v *View) reread(b *bench) {
	if b.stale = b.run.running(); b.stale || b.run == nil {
		return
	}
	ctx, cancel := context.WithCancel(v.env.Context)
	b.run.cancel, b.run.status, b.run.invocation.Call = cancel, model.CallRunning, agent.NewCallID()
	v.invoke(ctx, b)
}

// restartable names the server that the restart key acts on, if there is one.
func (v *View) restartable() string {
	if it := v.subject(); it != nil {
		return cmp.Or(it.server, v.config.Inspect)
	}
	return cmp.Or(v.server, v.config.Inspect)
}

// restart leaves it to the view to show a server that has failed, so that the message goes once it is mended.
func (v *View) restart() {
	server, engine := v.restartable(), v.env.Engine
	kit.Async(v.env, func(ctx context.Context) (model.ServerState, error) {
		err := engine.Control(ctx, model.ControlServer{Server: server, Action: model.ActReconnect})
		status, _ := engine.Catalog().Status(server)
		return status.State, err
	}, func(state model.ServerState, err error) {
		if err == nil {
			v.env.Note("Restarted " + server)
		} else if state != model.StateFailed {
			v.env.Fail(err)
		}
	})
}
