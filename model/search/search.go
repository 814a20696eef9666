// Package search ranks tools against a query, with BM25 over weighted fields.
package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

const (
	// saturation and lengthShare are BM25's k1 and b, at their usual values.
	saturation  = 1.2
	lengthShare = 0.75
	// prefixShare is what a word is worth of a longer one that it only begins.
	prefixShare = 0.5
	// exactBonus puts a tool whose name was given above all others.
	exactBonus = 1e4
	// maxNames is how many identifiers of one query are tried as names.
	maxNames = 16
)

// Index is a searchable set of tools. It is safe for concurrent use.
type Index struct {
	tools []*model.Tool
	terms map[string]int32
	// The postings of term t are postings[starts[t]:starts[t+1]].
	starts   []int32
	postings []posting
}

// posting is what one term adds to one tool's score.
type posting struct {
	tool  int32
	score float32
}

// Search returns up to limit tools, the best first. Tools that score the same keep their order.
func (x *Index) Search(query string, limit int) []*model.Tool {
	scores := make([]float32, len(x.tools))
	weights := x.weigh(query)
	// A fixed order makes scores round alike every time.
	for _, term := range slices.Sorted(maps.Keys(weights)) {
		weight := weights[term]
		for _, p := range x.postings[x.starts[term]:x.starts[term+1]] {
			scores[p.tool] += weight * p.score
		}
	}
	x.liftNamed(query, scores)
	var hits []*model.Tool
	for _, i := range best(scores, limit) {
		hits = append(hits, x.tools[i])
	}
	return hits
}

// weigh returns the terms of a query, and what each counts.
func (x *Index) weigh(query string) map[int32]float32 {
	weights := map[int32]float32{}
	var last string
	eachWord(query, func(word []byte) {
		last = string(word)
		if term, known := x.terms[stem(last)]; known {
			weights[term] = 1
		}
	})
	// The last word may still be being typed.
	if _, known := x.terms[stem(last)]; !known && last != "" {
		for text, term := range x.terms {
			if strings.HasPrefix(text, last) {
				weights[term] = max(weights[term], prefixShare)
			}
		}
	}
	return weights
}

// liftNamed favours the tools that a query names: as a whole, or by an identifier in it.
func (x *Index) liftNamed(query string, scores []float32) {
	names := []string{strings.TrimSpace(query)}
	for _, word := range strings.FieldsFunc(query, func(r rune) bool { return strings.ContainsRune(" \t\n,;:\"'`()", r) }) {
		if strings.Contains(word, "_") && len(names) < maxNames {
			names = append(names, word)
		}
	}
	joined := strings.Join(strings.Fields(query), "_")
	for i, tool := range x.tools {
		named := slices.ContainsFunc(names, func(name string) bool { return isName(name, tool.Name) || isName(name, tool.Tool) })
		if named || isName(joined, tool.Tool) {
			scores[i] += exactBonus
		}
	}
}

func isName(given, name string) bool {
	return given != "" && len(given) == len(name) && strings.EqualFold(given, name)
}

// best returns the places of the highest scores above zero.
func best(scores []float32, limit int) []int {
	limit = min(limit, len(scores))
	if limit <= 0 {
		return nil
	}
	var top []int
	floor := float32(0)
	trim := func() {
		slices.SortFunc(top, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
		top = top[:min(limit, len(top))]
	}
	for i, score := range scores {
		if score <= floor {
			continue
		}
		if top = append(top, i); len(top) == 2*limit {
			trim()
			floor = scores[top[limit-1]]
		}
	}
	trim()
	return top
}

// rarity is BM25's inverse document frequency.
func rarity(tools, withTerm int) float32 {
	return float32(math.Log(1 + (float64(tools-withTerm)+0.5)/(float64(withTerm)+0.5)))
}
