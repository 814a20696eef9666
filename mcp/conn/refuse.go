package conn

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/patchbay-mcp/patchbay/mcp/transport"
	"github.com/patchbay-mcp/patchbay/model"
)

// MaxNotifications is how many notifications and stray lines of one server are shown in a second.
const MaxNotifications = 2_000

// admit reports whether one more thing that the server said unasked is within the limit.
func (s *session) admit() bool {
	if s.notifications.Admit() {
		return true
	}
	s.flooded.Do(func() {
		s.conn.warn("notification_flood", fmt.Sprintf(
			"sends more than %d notifications or stray lines a second, so the rest are left out of its log and traffic; turn down its logging",
			MaxNotifications))
	})
	return false
}

// noise logs output that is no message.
func (s *session) noise(a arrival) {
	if s.admit() {
		a.frame.Kind, a.frame.Repairs = model.FrameNoise, nil
		s.conn.tap.Record(a.frame, a.data)
		s.conn.tap.Log("stdout", a.data)
	}
}

// refuseMalformed fails the request whose answer cannot be read, so that it does not wait in vain.
func (s *session) refuseMalformed(a arrival, why error) {
	x := s.addressee(&a)
	if x == nil || a.Method != nil || a.Version == nil {
		if errors.Is(why, transport.ErrTooDeep) && s.admit() {
			s.conn.tap.Note("dropped a message: " + why.Error())
		}
		s.noise(a)
		return
	}
	a.frame.Failed, a.frame.Method = true, x.method
	x.pair(&a.frame)
	s.noise(a)
	s.fail(x, fmt.Errorf("the server's answer was refused, as %w; report this to its author", why))
}

var trailingID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`,\s*"id"\s*:\s*"?(\d+)"?\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?}\s*$`)
})

// refuseOversize fails the request whose answer is too large, of which only the ends were kept.
func (s *session) refuseOversize(a arrival, tail []byte) {
	a.Envelope = transport.SplitEnvelope(a.data)
	if found := trailingID().FindSubmatch(tail); a.ID == nil && found != nil {
		a.ID = found[1]
	}
	limit := transport.Size(model.MaxMessageBytes)
	s.conn.tap.Note("dropped a message of more than " + limit)
	a.frame.Kind, a.frame.Clipped, a.frame.Failed = model.FrameNoise, true, true
	for _, x := range s.victims(a) {
		x.pair(&a.frame)
		defer s.fail(x, fmt.Errorf("the server's answer is larger than the limit of %s; ask for less at a time", limit))
	}
	s.conn.tap.Record(a.frame, a.data)
}

// victims returns the requests that a message which was not read may have answered.
func (s *session) victims(a arrival) (victims []*exchange) {
	if a.Method != nil || !bytes.HasPrefix(a.data, []byte("{")) {
		return nil
	}
	id := a.ID.Int()
	for _, x := range s.ledger.awaited() {
		if x.id == id || id == 0 && (x == a.carrier || a.carrier == nil && x.call != nil) {
			victims = append(victims, x)
		}
	}
	return victims
}
