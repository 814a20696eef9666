package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
)

// The fields of a tool.
const (
	fieldName = iota
	fieldServer
	fieldDescription
	fieldParameters
	fieldCount
)

// maxFieldBytes is how much of a description, or of a schema, is read.
const maxFieldBytes = 16 << 10

// counts is how often something occurs in each field.
type counts [fieldCount]uint16

// occurrence is one term in one tool.
type occurrence struct {
	tool, term int32
	counts
}

type builder struct {
	terms map[string]int32
	// words remembers each word's term, since most words come many times.
	words       map[string]int32
	occurrences []occurrence
	// latest is where each term last occurred, plus one.
	latest  []int32
	lengths []counts
}

// New indexes tools by their server, name, description and parameters.
func New(tools []*model.Tool) *Index {
	vocabulary := min(8*len(tools), 8<<10)
	b := &builder{
		terms: make(map[string]int32, vocabulary), words: make(map[string]int32, vocabulary),
		occurrences: make([]occurrence, 0, 64*len(tools)), lengths: make([]counts, len(tools)),
	}
	for i, tool := range tools {
		add := func(field int, text string) {
			eachWord(text[:min(len(text), maxFieldBytes)], func(word []byte) { b.add(int32(i), field, word) })
		}
		add(fieldName, cmp.Or(tool.Tool, tool.Name))
		add(fieldServer, tool.Server)
		add(fieldDescription, tool.Title)
		add(fieldDescription, tool.Description)
		eachParameterText(tool.InputSchema[:min(len(tool.InputSchema), maxFieldBytes)], func(text string) { add(fieldParameters, text) })
	}
	return b.index(slices.Clone(tools))
}

func (b *builder) add(tool int32, field int, word []byte) {
	term, known := b.words[string(word)]
	if !known {
		text := string(word)
		root := stem(text)
		if term, known = b.terms[root]; !known {
			term, b.latest = int32(len(b.terms)), append(b.latest, 0)
			b.terms[root] = term
		}
		b.words[text] = term
	}
	if at := b.latest[term]; at == 0 || b.occurrences[at-1].tool != tool {
		b.occurrences = append(b.occurrences, occurrence{tool: tool, term: term})
		b.latest[term] = int32(len(b.occurrences))
	}
	if b.lengths[tool][field] < math.MaxUint16 {
		b.lengths[tool][field]++
		b.occurrences[b.latest[term]-1].counts[field]++
	}
}

// index scores each occurrence, and groups them by term.
func (b *builder) index(tools []*model.Tool) *Index {
	x := &Index{tools: tools, terms: b.terms, starts: make([]int32, len(b.terms)+1), postings: make([]posting, len(b.occurrences))}
	for _, o := range b.occurrences {
		x.starts[o.term+1]++
	}
	rarities := make([]float32, len(b.terms))
	for term := range rarities {
		rarities[term] = rarity(len(tools), int(x.starts[term+1]))
		x.starts[term+1] += x.starts[term]
	}
	next, worth := slices.Clone(x.starts), b.worth()
	for _, o := range b.occurrences {
		var frequency float32
		for field, count := range o.counts {
			frequency += float32(count) * worth[o.tool][field]
		}
		x.postings[next[o.term]] = posting{o.tool, rarities[o.term] * frequency / (saturation + frequency)}
		next[o.term]++
	}
	return x
}

// worth gives what one word counts in each field of each tool: the field's
// weight, less in a field that is longer than most.
func (b *builder) worth() [][fieldCount]float32 {
	weights := [fieldCount]float32{fieldName: 3, fieldServer: 1, fieldDescription: 1, fieldParameters: 0.25}
	var totals [fieldCount]float32
	for _, length := range b.lengths {
		for field, count := range length {
			totals[field] += float32(count)
		}
	}
	worth := make([][fieldCount]float32, len(b.lengths))
	for tool, length := range b.lengths {
		for field, count := range length {
			relative := float32(count) * float32(len(b.lengths)) / max(totals[field], 1)
			worth[tool][field] = weights[field] / (1 - lengthShare + lengthShare*relative)
		}
	}
	return worth
}
