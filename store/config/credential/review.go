package credential

import (
	"strings"
	"unicode"
)

// ReplaceInert is [Place.Replace] for a value that a stranger wrote and a person
// must judge. Whoever writes a name such as --token chooses what is hidden, so
// all that could be code, a path, an address or a package's name stays in view.
func (p Place) ReplaceInert(text, with string) string {
	hidden := p.literals(text)
	for from := 0; from < len(text); from++ {
		to := from
		for to < len(text) && hidden[to] {
			to++
		}
		if to > from && !p.inert(text, span{from, to}) {
			clear(hidden[from:to])
		}
		from = to
	}
	return cover(text, hidden, with)
}

func (p Place) inert(text string, s span) bool {
	value := text[s.from:s.to]
	switch {
	case p.Kind == Header || isOpaque(value):
		return true
	case strings.ContainsAny(value, valueEnd+`/\:.${}`):
		return false
	case p.Kind == Variable:
		return true
	}
	// A word that stands alone, also within a script, may be the program itself.
	return s.from > 0 && strings.ContainsAny(text[s.from-1:s.from], "=:/") && !strings.ContainsFunc(text, unicode.IsSpace)
}

// isOpaque reports whether a value reads as a generated token, so that seeing it would tell a person nothing.
func isOpaque(value string) bool {
	const shortest = 16
	unwordlike := 0
	for _, r := range value {
		if !inWord(r) && !strings.ContainsRune("/+=", r) || r == '.' && !strings.HasPrefix(value, "eyJ") {
			return false
		}
		if unicode.IsDigit(r) || unicode.IsUpper(r) {
			unwordlike++
		}
	}
	return len(value) >= shortest && unwordlike >= len(value)/4
}
