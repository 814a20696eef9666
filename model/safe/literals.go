package safe

import (
	"iter"
	"slices"
	"strings"
)

// Text is looked at in words of wordBytes, one every stride bytes. Whatever its
// place, a literal's first MinSecretLength bytes hold one of those words whole.
const (
	wordBytes = 8
	stride    = MinSecretLength - wordBytes + 1
	sieveBits = 18
)

// literals is a set of texts of at least MinSecretLength bytes. Finding them
// takes one pass, however many they are.
type literals struct {
	sorted  []string
	longest int
	byWord  map[uint64][]anchor
	// sieve has a bit set for each key of byWord, and spares most lookups.
	sieve *[1 << sieveBits / 64]uint64
}

// anchor is where a word stands in a literal.
type anchor struct {
	literal string
	offset  int
}

type span struct{ from, to int }

func wordAt[T string | []byte](text T, at int) uint64 {
	b := text[at : at+wordBytes]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func sievePlace(word uint64) (index, bit uint64) {
	const goldenRatio = 0x9e3779b97f4a7c15
	hash := word * goldenRatio >> (64 - sieveBits)
	return hash / 64, 1 << (hash % 64)
}

func (l *literals) add(literal string) {
	at, known := slices.BinarySearch(l.sorted, literal)
	if known {
		return
	}
	if l.sieve == nil {
		l.byWord, l.sieve = map[uint64][]anchor{}, new([1 << sieveBits / 64]uint64)
	}
	l.sorted, l.longest = slices.Insert(l.sorted, at, literal), max(l.longest, len(literal))
	for offset := range stride {
		word := wordAt(literal, offset)
		index, bit := sievePlace(word)
		l.sieve[index] |= bit
		l.byWord[word] = append(l.byWord[word], anchor{literal, offset})
	}
}

// occurrences yields every place of every literal, in no set order.
func occurrences[T string | []byte](l *literals, text T) iter.Seq[span] {
	return func(yield func(span) bool) {
		for at := 0; l.sieve != nil && at+wordBytes <= len(text); at += stride {
			word := wordAt(text, at)
			if index, bit := sievePlace(word); l.sieve[index]&bit == 0 {
				continue
			}
			for _, a := range l.byWord[word] {
				s := span{at - a.offset, at - a.offset + len(a.literal)}
				if s.from >= 0 && s.to <= len(text) && string(text[s.from:s.to]) == a.literal && !yield(s) {
					return
				}
			}
		}
	}
}

// unfinished returns where the longest ending of text begins that a literal
// starts with and goes on from, or the length of text.
func (l *literals) unfinished(text string) int {
	for from := max(0, len(text)-l.longest); from < len(text); from++ {
		next, whole := slices.BinarySearch(l.sorted, text[from:])
		if whole {
			next++
		}
		if next < len(l.sorted) && strings.HasPrefix(l.sorted[next], text[from:]) {
			return from
		}
	}
	return len(text)
}
