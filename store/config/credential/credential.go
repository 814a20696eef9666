// Package credential decides which parts of a setting are credentials. It goes
// by names and by shapes, and leaves alone regions, paths, ids and the like.
package credential

import (
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/config/variable"
)

// Kind is a kind of [Place].
type Kind int

// The kinds of place, with what Place.Name holds.
const (
	Text     Kind = iota // nothing
	Variable             // the variable's name
	Header               // the header's name
	Argument             // the argument before this one
)

// Place is where a value stands.
type Place struct {
	Kind Kind
	Name string
}

// placeholder stands in for the bytes of a reference while a text is searched.
const placeholder = '\x00'

// Values returns the credentials in an expanded value, also as they would be
// after decoding, since a server may echo either form.
func (p Place) Values(text string) []string {
	var values []string
	for _, found := range p.find(text) {
		value := text[found.from:found.to]
		values = append(values, value)
		if decoded, err := url.PathUnescape(value); err == nil && decoded != value {
			values = append(values, decoded)
		}
		if strings.EqualFold(text[max(0, found.from-len("basic ")):found.from], "basic ") {
			pair, _ := base64.StdEncoding.DecodeString(value)
			if _, password, ok := strings.Cut(string(pair), ":"); ok {
				values = append(values, password)
			}
		}
		if p.Kind == Header && strings.EqualFold(p.Name, "cookie") {
			for cookie := range strings.SplitSeq(value, ";") {
				_, content, _ := strings.Cut(cookie, "=")
				values = append(values, content)
			}
		}
	}
	if strings.Contains(text, "@") {
		if address, err := url.Parse(text); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
			password, _ := address.User.Password()
			values = append(values, base64.StdEncoding.EncodeToString([]byte(address.User.Username()+":"+password)))
		}
	}
	return values
}

// Replace puts with in the place of each literal credential in a value as
// written. References to variables stay, but their defaults are literals too.
func (p Place) Replace(text, with string) string { return cover(text, p.literals(text), with) }

// literals marks the bytes of the literal credentials in a value as written.
func (p Place) literals(text string) []bool {
	references := variable.References(text)
	shadow := []byte(text)
	for _, reference := range references {
		for i := reference.From; i < reference.To && shadow[reference.To-1] != placeholder; i++ {
			shadow[i] = placeholder
		}
	}
	hidden := make([]bool, len(text))
	secret := make([]bool, len(text))
	for _, found := range p.find(string(shadow)) {
		fill(secret, found)
		from := found.from
		pieces := strings.Split(string(shadow[found.from:found.to]), string(placeholder))
		for _, piece := range pieces {
			// Beside a variable, short text is its frame, such as "user:" or "session=".
			if len(pieces) == 1 || len(piece) >= safe.MinSecretLength && !strings.HasSuffix(piece, "=") && !strings.HasSuffix(piece, " ") {
				fill(hidden, span{from, from + len(piece)})
			}
			from += len(piece) + 1
		}
	}
	for i, reference := range references {
		if nests := i+1 < len(references) && references[i+1].From < reference.To; reference.Default == 0 || nests {
			continue
		}
		fallback := text[reference.Default : reference.To-1]
		if secret[reference.From] && likely.announces(fallback) && (p.Kind != Argument || !strings.ContainsAny(fallback, valueEnd)) {
			fill(hidden, span{reference.Default, reference.To - 1})
		}
		for _, found := range (Place{Argument, "--" + reference.Name}).find(fallback) {
			fill(hidden, span{reference.Default + found.from, reference.Default + found.to})
		}
	}
	return hidden
}

func fill(marks []bool, s span) {
	for i := s.from; i < s.to; i++ {
		marks[i] = true
	}
}

// cover writes with once for each run of hidden bytes.
func cover(text string, hidden []bool, with string) string {
	var covered strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			covered.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			covered.WriteString(with)
		}
	}
	return covered.String()
}
