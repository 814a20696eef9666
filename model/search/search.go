// Package search ranks tools against a query.
package search

import (
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

// Index is a searchable set of tools. It is safe for concurrent use.
type Index struct{ tools []*model.Tool }

// New indexes tools.
func New(tools []*model.Tool) *Index { return &Index{tools} }

// Search returns up to limit tools, the best first.
func (x *Index) Search(query string, limit int) []*model.Tool {
	scores := map[*model.Tool]int{}
	var hits []*model.Tool
	for _, tool := range x.tools {
		text := strings.ToLower(tool.Name + " " + tool.Description)
		for word := range strings.FieldsSeq(strings.ToLower(query)) {
			scores[tool] += min(1, strings.Count(text, word))
		}
		if scores[tool] > 0 {
			hits = append(hits, tool)
		}
	}
	slices.SortStableFunc(hits, func(a, b *model.Tool) int { return scores[b] - scores[a] })
	return hits[:min(limit, len(hits))]
}
