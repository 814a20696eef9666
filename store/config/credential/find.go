package credential

import (
	"slices"
	"strings"
)

// span is where a credential stands in a text.
type span struct{ from, to int }

// valueEnd holds what ends a value inside a longer text. It has the shell's
// operators, so that a command cannot hide from review behind "token=".
const valueEnd = " \t\r\n\"'`;&|<>()"

// find returns the credentials in text, in order and apart.
func (p Place) find(text string) []span {
	spans := slices.Concat(p.whole(text), assigned(text), inURLs(text), issued(text))
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	joined := spans[:0]
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.from <= joined[last].to {
			joined[last].to = max(joined[last].to, next.to)
		} else if next.from < next.to {
			joined = append(joined, next)
		}
	}
	return joined
}

// whole finds a credential that the place's name announces.
func (p Place) whole(text string) []span {
	name, from := p.Name, 0
	if p.Kind == Argument {
		if flag, _, joined := strings.Cut(text, "="); joined && strings.HasPrefix(flag, "-") {
			name, from = flag, len(flag)+1
		} else if !strings.HasPrefix(name, "-") || strings.Contains(name, "=") || strings.HasPrefix(text, "-") {
			return nil
		}
	}
	from += schemeLength(text[from:])
	value, named := text[from:], judge(name)
	if p.Kind == Argument && strings.ContainsAny(value, " \t\r\n") {
		return nil // a script or a sentence, which a reviewer must see
	}
	hasScheme := p.Kind == Header && from > 0 || p.Kind == Variable && strings.HasPrefix(text, "Bearer ")
	if named.announces(value) || hasScheme || p.Kind == Header && named == unknown && looksRandom(value) {
		return []span{{from, len(text)}}
	}
	return nil
}

// schemeLength returns the length of the "Bearer " or its kin with which text begins.
func schemeLength(text string) int {
	for _, scheme := range []string{"bearer ", "basic ", "token ", "apikey "} {
		if len(text) > len(scheme) && strings.EqualFold(text[:len(scheme)], scheme) {
			if word, _, more := strings.Cut(text[len(scheme):], " "); !more || strings.ContainsAny(word, valueEnd) || len(word) > 15 {
				return len(scheme)
			}
		}
	}
	return 0
}

// assigned finds name=value, "name": "value" and Name: value, as queries,
// connection strings, inline JSON and headers in arguments have them.
func assigned(text string) []span {
	var spans []span
	for i := 0; i < len(text); i++ {
		if text[i] != '=' && text[i] != ':' {
			continue
		}
		before := strings.TrimSuffix(text[:i], `"`)
		name := before[len(strings.TrimRightFunc(before, inWord)):]
		rest := strings.TrimLeft(text[i+1:], ` "'`)
		// A bare colon is also that of host:port and image:tag.
		isHeader := strings.EqualFold(name, "authorization") || strings.HasPrefix(strings.ToLower(name), "x-")
		if text[i] == ':' && len(rest) == len(text[i+1:]) && !isHeader || text[i] == '=' && strings.HasPrefix(text[i+1:], " ") {
			continue
		}
		if named := judge(name); named >= likely {
			rest = rest[schemeLength(rest):]
			from, value := len(text)-len(rest), upTo(rest, valueEnd)
			if named.announces(value) {
				spans = append(spans, span{from, from + len(value)})
			}
			i = max(i, from+len(value)-1)
		}
	}
	return spans
}

// inURLs finds passwords, tokens in the place of a user name, and random parts of paths.
func inURLs(text string) []span {
	var spans []span
	for from := 0; ; {
		i := strings.Index(text[from:], "://")
		if i < 0 {
			return spans
		}
		web := strings.HasSuffix(text[:from+i], "http") || strings.HasSuffix(text[:from+i], "https") || endsIn(text[:from+i], "ws", "wss")
		from += i + len("://")
		authority := upTo(text[from:], "/?# \t\r\n\"")
		if at := strings.LastIndexByte(authority, '@'); at >= 0 {
			if colon := strings.IndexByte(authority[:at], ':'); colon >= 0 && colon < at-1 {
				spans = append(spans, span{from + colon + 1, from + at})
			} else if web {
				spans = append(spans, span{from, from + len(strings.TrimSuffix(authority[:at], ":"))})
			}
		}
		for from += len(authority); web && strings.HasPrefix(text[from:], "/"); {
			part := upTo(text[from+1:], "/?#:,"+valueEnd)
			if looksRandom(part) {
				spans = append(spans, span{from + 1, from + 1 + len(part)})
			}
			from += 1 + len(part)
		}
	}
}

// issued finds tokens by their shape, whatever they are called.
func issued(text string) []span {
	var spans []span
	for from := 0; from < len(text); from++ {
		length := len(text[from:]) - len(strings.TrimLeftFunc(text[from:], inWord))
		if isIssued(text[from : from+length]) {
			spans = append(spans, span{from, from + length})
		}
		from += length
	}
	return spans
}

func upTo(text, stops string) string {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return text[:i]
	}
	return text
}
