package search

import (
	"cmp"
	"maps"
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

// New indexes tools by their server, name, description and parameters. Give them server by server.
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
	x.sorted = slices.Sorted(maps.Keys(b.terms))
	rarities, inNames := b.rarities(tools), make([]float32, len(tools))
	for _, o := range b.occurrences {
		if x.starts[o.term+1]++; o.counts[fieldName] > 0 {
			inNames[o.tool] += rarities[o.term]
		}
	}
	for term := range rarities {
		x.starts[term+1] += x.starts[term]
	}
	next, worth := slices.Clone(x.starts), b.worth()
	for _, o := range b.occurrences {
		var frequency float32
		for field, count := range o.counts {
			frequency += float32(count) * worth[o.tool][field]
		}
		p := posting{tool: o.tool, score: rarities[o.term] * frequency / (saturation + frequency)}
		if o.counts[fieldName] > 0 {
			p.cover = rarities[o.term] / inNames[o.tool]
		}
		x.postings[next[o.term]] = p
		next[o.term]++
	}
	return x
}

// rarities weighs each term by how few tools and how few servers have it. Tools alone
// would make light of a large server's subject, which each of its tools names.
func (b *builder) rarities(tools []*model.Tool) []float32 {
	// A server's tools stand together, so each run of them gets a number.
	serverOf, servers := make([]int, len(tools)), 0
	for i, tool := range tools {
		if i == 0 || tool.Server != tools[i-1].Server {
			servers++
		}
		serverOf[i] = servers
	}
	spreads := make([]struct{ tools, servers, latest int }, len(b.terms))
	for _, o := range b.occurrences {
		spread := &spreads[o.term]
		if spread.tools++; spread.latest != serverOf[o.tool] {
			spread.servers, spread.latest = spread.servers+1, serverOf[o.tool]
		}
	}
	rarities := make([]float32, len(spreads))
	for term, spread := range spreads {
		rarities[term] = rarity(len(tools), spread.tools) + rarity(servers, spread.servers)
	}
	return rarities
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
