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
	// kinShare is what a term is worth of one that it begins or that begins it, as
	// with "repo" and "repository". The query's term has up to maxKin bytes, and both at least minKin.
	kinShare       = 0.3
	minKin, maxKin = 4, 32
	// coverBonus is what a tool gains, as a share of its score, if the query has all the words of its name.
	coverBonus = 0.3
	// exactBonus puts a tool whose name was given above all others.
	exactBonus = 1e4
	// maxNames is how many identifiers of one query are tried as names.
	maxNames = 16
)

// Index is a searchable set of tools. It is safe for concurrent use.
type Index struct {
	tools  []*model.Tool
	terms  map[string]int32
	sorted []string // the keys of terms
	// The postings of term t are postings[starts[t]:starts[t+1]].
	starts   []int32
	postings []posting
}

// posting is what one term adds to one tool's score.
type posting struct {
	tool  int32
	score float32
	// cover is the term's share of the tool's name.
	cover float32
}

// Search returns up to limit tools, the best first. Tools that score the same keep their order.
func (x *Index) Search(query string, limit int) []*model.Tool {
	scores, covered := make([]float32, len(x.tools)), make([]float32, len(x.tools))
	weights := x.weigh(query)
	// A fixed order makes scores round alike every time.
	for _, term := range slices.Sorted(maps.Keys(weights)) {
		weight := weights[term]
		for _, p := range x.postings[x.starts[term]:x.starts[term+1]] {
			scores[p.tool] += weight * p.score
			covered[p.tool] += p.cover
		}
	}
	for i, cover := range covered {
		scores[i] *= 1 + coverBonus*cover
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
	count := func(text string, weight float32) {
		if term, known := x.terms[text]; known {
			weights[term] = max(weights[term], weight)
		}
	}
	countLonger := func(start string, weight float32) {
		for i, _ := slices.BinarySearch(x.sorted, start); i < len(x.sorted) && strings.HasPrefix(x.sorted[i], start); i++ {
			count(x.sorted[i], weight)
		}
	}
	var last string
	seen := map[string]bool{}
	eachWord(query, func(word []byte) {
		last = string(word)
		root := stem(last)
		count(root, 1)
		if len(root) >= minKin && len(root) <= maxKin && !seen[root] {
			seen[root] = true
			countLonger(root, kinShare)
			for end := minKin; end < len(root); end++ {
				count(root[:end], kinShare)
			}
		}
	})
	// The last word may still be being typed.
	if _, known := x.terms[stem(last)]; !known && last != "" {
		countLonger(last, prefixShare)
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
