package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/patchbay-mcp/patchbay/mcp/conn"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

// connect makes one attempt: through the gate, a handshake, and the first lists.
func (r *run) connect() (*link, error) {
	launch, err := r.admit()
	if err != nil {
		return nil, err
	}
	l := newLink(r)
	config := l.connConfig(launch)
	var slots chan struct{}
	var patience time.Duration
	r.update(func() {
		drain(r.wake)
		r.dialing, r.overdue, slots, patience = true, false, r.host.slots, r.startWait()
		if last := r.last(); last != nil {
			config.Remembered = last.Protocol
		}
		if auth := r.signInClient(launch); auth != nil {
			config.Authorize = auth.Wrap
		}
	})
	release, err := r.beginStart(slots, patience)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	r.host.monitor.Restarted(r.name())
	began := time.Now()
	if l.conn, err = conn.Dial(r.ctx, config); err != nil {
		return nil, err
	}
	if err := l.open(began); err != nil {
		l.conn.Close()
		return nil, err
	}
	return l, nil
}

// startWait is how long a model request waits for this server.
func (s *server) startWait() time.Duration {
	wait := s.host.limits().StartWait.Duration()
	if s.recall().Slow {
		return min(wait, model.SlowServerStartGrace)
	}
	return wait
}

// beginStart waits for a slot, and has the attempt marked overdue after the start wait.
// An overdue server gives up its slot, so that those which hang cannot keep the others out.
func (r *run) beginStart(slots chan struct{}, patience time.Duration) (release func(), err error) {
	attempt, end := context.WithCancel(r.ctx)
	late := time.AfterFunc(patience, func() {
		r.update(func() {
			if attempt.Err() != nil || !r.dialing {
				return
			}
			if r.overdue = true; !r.tried {
				r.learn(func(record *trust.Record) { record.Slow = true })
			}
		})
	})
	select {
	case slots <- struct{}{}:
	case <-r.ctx.Done():
		late.Stop()
		end()
		return nil, r.ctx.Err()
	}
	free := sync.OnceFunc(func() { <-slots })
	hogging := time.AfterFunc(patience, free)
	return func() {
		end()
		late.Stop()
		hogging.Stop()
		free()
	}, nil
}

func (l *link) connConfig(launch model.Launch) conn.Config {
	h, name := l.host, l.name()
	return conn.Config{
		Launch: launch, Workspace: h.workspace(), Version: h.config.Version,
		Limits: h.limits, Masker: h.config.Masker, Watchdog: &h.watchdog,
		Frame:       h.monitor.AddFrame,
		Log:         func(line model.LogLine) { h.monitor.AddLine(name, line) },
		Warn:        func(warning model.Warning) { l.update(func() { l.warn(warning) }) },
		ListChanged: l.announce,
		Renewed:     func() { signal(l.renewed) },
		ResourceUpdated: func(uri string) {
			l.update(func() { h.emit(model.ResourceUpdated{Server: name, URI: h.mask(uri)}) })
		},
	}
}
