// Package safe keeps secrets out of what is shown, stored or sent, and keeps
// other people's text from acting on a terminal.
package safe

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// Mask stands in for a credential.
	Mask = "[patchbay:masked]"
	// MinSecretLength is where masking by value starts. A shorter credential may
	// be a common word, and is hidden only where its place gives it away.
	MinSecretLength = 12
)

// Masker replaces known credentials with [Mask]. The zero value is ready to
// use, and it is safe for concurrent use.
type Masker struct {
	mu    sync.RWMutex
	known literals
}

// Add makes credentials known, also as JSON and URLs would spell them.
func (m *Masker) Add(secrets ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, secret := range secrets {
		if secret = strings.TrimSpace(secret); len(secret) < MinSecretLength || strings.Contains(Mask, secret) {
			continue
		}
		quoted := jsonEscape(secret, false)
		for _, literal := range []string{
			secret, quoted, jsonEscape(quoted, false), jsonEscape(secret, true),
			strings.ReplaceAll(quoted, "/", `\/`), url.QueryEscape(secret), url.PathEscape(secret),
		} {
			m.known.add(literal)
		}
	}
}

func jsonEscape(text string, html bool) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(html)
	_ = encoder.Encode(text) // a string always encodes
	return quoted.String()[1 : quoted.Len()-2]
}

// Empty reports whether no credential is known.
func (m *Masker) Empty() bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.known.sorted) == 0
}

// find returns where credentials stand in text, in order, with overlaps joined.
func (m *Masker) find(text string) []span {
	m.mu.RLock()
	spans := slices.Collect(occurrences(&m.known, text))
	m.mu.RUnlock()
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	joined := spans[:0]
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.from < joined[last].to {
			joined[last].to = max(joined[last].to, next.to)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// String masks text.
func (m *Masker) String(text string) string {
	spans := m.find(text)
	if len(spans) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		masked.WriteString(text[done:s.from] + Mask)
		done = s.to
	}
	return masked.String() + text[done:]
}

// Head masks text and keeps about its first n bytes, without reading the rest.
// It never ends inside a credential or a character.
func (m *Masker) Head(text string, n int) string {
	if len(text) <= n {
		return m.String(text)
	}
	stream := m.Stream()
	return stream.Write(strings.ToValidUTF8(text[:n], ""))
}

// Holds reports whether data holds a known credential.
func (m *Masker) Holds(data []byte) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for range occurrences(&m.known, data) {
		return true
	}
	return false
}

var jsonScalar = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*`)
})

// JSON masks a JSON text and keeps it valid. It returns data itself if there is nothing to mask.
func (m *Masker) JSON(data []byte) []byte {
	if !m.Holds(data) {
		return data
	}
	if masked := []byte(m.String(string(data))); json.Valid(masked) {
		return masked
	}
	// A credential is a number, or begins inside an escape: its whole value goes.
	return jsonScalar().ReplaceAllFunc(data, func(value []byte) []byte {
		if masked := []byte(m.String(string(value))); value[0] == '"' && json.Valid(masked) || !m.Holds(value) {
			return masked
		}
		return []byte(`"` + Mask + `"`)
	})
}

// Stream masks text that arrives in pieces.
type Stream struct {
	masker *Masker
	held   string
}

// Stream returns a masker for one stream of text.
func (m *Masker) Stream() Stream { return Stream{masker: m} }

// Write returns what can be shown so far. It holds back an ending that may be
// the start of a credential.
func (s *Stream) Write(piece string) string {
	text := s.held + piece
	s.masker.mu.RLock()
	cut := s.masker.known.unfinished(text)
	s.masker.mu.RUnlock()
	for _, found := range s.masker.find(text) {
		if found.from < cut && cut < found.to {
			cut = found.from
		}
	}
	s.held = text[cut:]
	return s.masker.String(text[:cut])
}

// Flush returns what was held back, at the end of the stream.
func (s *Stream) Flush() string {
	held := s.held
	s.held = ""
	return s.masker.String(held)
}
