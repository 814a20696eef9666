package search

import "strings"

// minStem keeps a short word from losing what only looks like an ending.
const minStem = 3

// stem takes the common English endings off a word, so that its forms meet. The
// result need not be a word.
func stem(word string) string {
	cut := func(ending, replacement string, least int) bool {
		root, found := strings.CutSuffix(word, ending)
		if found = found && len(root) >= least && (replacement != "" || ending == "s" || strings.ContainsAny(root, "aeiouy")); found {
			word = root + replacement
		}
		return found
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") && !strings.HasSuffix(word, "is") {
		_ = cut("ies", "y", minStem-1) || cut("s", "", minStem-1)
	}
	if !strings.HasSuffix(word, "eed") {
		_ = cut("ied", "y", minStem-1) || cut("ing", "", minStem) || cut("ed", "", minStem)
	}
	_ = cut("ization", "iz", minStem) || cut("ication", "y", minStem+2) || cut("tion", "t", minStem) || cut("ment", "", minStem+2) ||
		cut("ly", "", minStem+2) || cut("ator", "at", minStem) || cut("er", "", minStem+2)
	cut("e", "", minStem)
	// An ending may have doubled the last consonant, as in "running".
	if n := len(word); n > minStem && word[n-1] == word[n-2] && strings.ContainsRune("bdglmnprt", rune(word[n-1])) {
		word = word[:n-1]
	}
	return word
}
