package names

import "strings"

// Match reports whether name fits pattern, in which * stands for any run of characters.
func Match(pattern, name string) bool {
	first, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	name, ok := strings.CutPrefix(name, first)
	for ok {
		var piece string
		if piece, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(name, piece)
		}
		_, name, ok = strings.Cut(name, piece)
	}
	return false
}

// NormalizePattern is [Normalize] for a pattern: it keeps each *.
func NormalizePattern(pattern string) string {
	pieces := strings.Split(pattern, "*")
	for i, piece := range pieces {
		pieces[i] = Normalize(piece)
	}
	return strings.Join(pieces, "*")
}
