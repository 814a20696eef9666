package a2a

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/engine"
)

// A context's id is its conversation's. No other conversation has an id of this
// form, and the fixed length keeps it from being the start of one.
const (
	contextAlphabet = "abcdefghijklmnopqrstuvwxyz234567"
	contextRandom   = 26
)

func newContextID() string {
	return model.RemoteIDPrefix + strings.ToLower(rand.Text()[:contextRandom])
}

func isContextID(id string) bool {
	random, ok := strings.CutPrefix(id, model.RemoteIDPrefix)
	return ok && len(random) == contextRandom && strings.Trim(random, contextAlphabet) == ""
}

// conversation is an open context. The service's lock guards task and expiry.
type conversation struct {
	id     string
	engine *engine.Engine
	task   *task       // in flight
	expiry *time.Timer // while idle
}

// conversation returns a context, which is new if id is empty, for use under the
// lock. The caller gives it a task or lets it rest.
func (s *service) conversation(id string) (*conversation, error) {
	if s.closed {
		return nil, errorf(sdk.ErrServerError, "the server is shutting down; try again when it is back")
	}
	if c, ok := s.conversations[id]; ok {
		s.wake(c)
		return c, nil
	}
	unknown := errorf(sdk.ErrInvalidParams, "there is no context %.80q; leave contextId out to begin one, then use the id that comes back", id)
	wiring := s.config.Engine
	wiring.Remote, wiring.Asks = true, []model.QuestionKind{model.AskPermission, model.AskForm}
	if wiring.Continue, wiring.Resume = false, id; id == "" {
		id = newContextID()
		wiring.NewID = id
	} else if !isContextID(id) {
		return nil, unknown
	}
	c := &conversation{id: id, engine: engine.New(wiring)}
	reader := c.engine.Subscribe()
	if err := c.engine.Start(); err != nil || c.engine.ConversationID() != id {
		_ = c.engine.Close()
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return nil, unknown
		}
		return nil, errorf(sdk.ErrInternalError, "%s", wiring.Masker.String(err.Error()))
	}
	s.conversations[id] = c
	s.pumps.Go(func() { s.pump(c, reader) })
	return c, nil
}

// pump gives each record to the task of its turn, until the engine has closed.
// Warnings from between turns go to the next task.
func (s *service) pump(c *conversation, reader *engine.Reader) {
	var t *task
	var warnings []model.Warning
	for {
		records, err := reader.Next(context.Background())
		if err != nil {
			return
		}
		for _, record := range records {
			switch e := record.Event.(type) {
			case model.TurnStarted:
				s.mu.Lock()
				t = c.task
				s.mu.Unlock()
				t.start(warnings)
				warnings = nil
			case model.TurnEnded:
				s.finish(c, e)
				t = nil
			default:
				if t != nil {
					t.apply(e)
				} else if warning, ok := e.(model.Warning); ok {
					warnings = appendWarning(warnings, warning)
				}
			}
		}
	}
}

// rest counts a conversation as idle, and closes it when it has been so for too
// long or too many are.
func (s *service) rest(c *conversation) {
	if s.closed {
		return
	}
	var expiry *time.Timer
	expiry = time.AfterFunc(s.config.Limits.IdleTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if c.expiry == expiry {
			s.evict(c)
		}
	})
	c.expiry, s.idle = expiry, append(s.idle, c)
	if len(s.idle) > s.config.Limits.IdleContexts {
		s.evict(s.idle[0])
	}
}

func (s *service) wake(c *conversation) {
	if c.expiry != nil {
		c.expiry.Stop()
		c.expiry, s.idle = nil, slices.DeleteFunc(s.idle, func(other *conversation) bool { return other == c })
	}
}

func (s *service) evict(c *conversation) {
	s.wake(c)
	delete(s.conversations, c.id)
	_ = c.engine.Close() // its journal was synced when its last turn ended
}
