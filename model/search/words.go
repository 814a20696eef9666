package search

import (
	"unicode"
	"unicode/utf8"
)

type class uint8

const (
	separator class = iota
	lower           // also a letter that has no case
	upper
	digit
	// unspaced is a character of a script that does not mark its words.
	unspaced
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case '0' <= r && r <= '9':
		return digit
	case r < utf8.RuneSelf:
		return separator
	case 0x4E00 <= r && r <= 0x9FFF, r == 'ー', unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r), unicode.IsMark(r):
		return lower
	}
	return separator
}

// eachWord visits the words of a text in lower case, in memory that it reuses.
// snake_case and camelCase fall into their parts, and a camelCase word comes
// whole as well, so that "github" finds GitHub. Chinese and its kin come as
// single characters and as overlapping pairs.
func eachWord(text string, visit func(word []byte)) {
	word := make([]byte, 0, 64)
	part := 0 // where the word's current part begins
	before := separator
	end := func() {
		if len(word) > 0 && before != unspaced {
			visit(word[part:])
		}
		if part > 0 && before != unspaced {
			visit(word)
		}
		word, part = word[:0], 0
	}
	for i, r := range text {
		if before == lower && 'a' <= r && r <= 'z' {
			word = append(word, byte(r)) // most characters end here
			continue
		}
		now := classOf(r)
		if now != before && (now == separator || now == unspaced || before == unspaced) {
			end()
		}
		switch now {
		case unspaced:
			word = word[:copy(word, word[part:])]
			part, word = len(word), utf8.AppendRune(word, r)
			if visit(word[part:]); part > 0 {
				visit(word)
			}
		case upper:
			if before == lower || before == digit || before == upper && beginsWord(text[i+1:]) {
				visit(word[part:])
				part = len(word)
			}
			word = utf8.AppendRune(word, unicode.ToLower(r))
		case lower, digit:
			word = utf8.AppendRune(word, r)
		}
		before = now
	}
	end()
}

// beginsWord tells the S of HTTPServer from the L of URLs, by what follows it.
func beginsWord(rest string) bool {
	return len(rest) >= 2 && 'a' <= min(rest[0], rest[1]) && max(rest[0], rest[1]) <= 'z'
}
