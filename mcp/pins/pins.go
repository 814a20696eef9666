// Package pins compares a server's definitions with those that were accepted.
package pins

import (
	"slices"

	"github.com/patchbay-mcp/patchbay/mcp/jsonview"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/trust"
)

// maxVariants bounds the occasional definitions kept under one name.
const maxVariants = 4

// Compare names what differs, and leaves the Diff and the Digest to [Explain].
// Order, of tools or of an object's members, is no difference. Nil pins accept anything.
func Compare(pinned *trust.Pins, now trust.Definitions) model.Drift {
	if pinned == nil || pinned.Identical(now) {
		return model.Drift{}
	}
	drift := model.Drift{Instructions: pinned.Instructions != now.Instructions}
	accepted, present := byName(pinned.Tools, pinned.Occasional), byName(now.Tools)
	for _, tool := range now.Tools {
		if variants := accepted[tool.Name]; variants == nil {
			drift.Added = append(drift.Added, tool.Name)
		} else if !among(variants, tool) {
			drift.Changed = append(drift.Changed, tool.Name)
		}
	}
	for _, tool := range pinned.Tools {
		if present[tool.Name] == nil {
			drift.Removed = append(drift.Removed, tool.Name)
		}
	}
	return drift
}

// NeedsAccepting reports whether a drift holds anything new for a model to read.
func NeedsAccepting(drift model.Drift) bool {
	return drift.Instructions || len(drift.Added)+len(drift.Changed) > 0
}

// Learn returns pins that also accept these tools, as a first connection offers them.
func Learn(pinned *trust.Pins, now trust.Definitions) *trust.Pins {
	if pinned == nil {
		return &trust.Pins{Definitions: now}
	}
	accepted := byName(pinned.Tools, pinned.Occasional)
	fresh := slices.DeleteFunc(slices.Clone(now.Tools), func(tool trust.Tool) bool { return among(accepted[tool.Name], tool) })
	if len(fresh) == 0 {
		return pinned
	}
	// The latest are kept, so that a server which never stops changing cannot grow its record for ever.
	var occasional []trust.Tool
	variants := map[string]int{}
	for _, tool := range slices.Backward(slices.Concat(pinned.Occasional, fresh)) {
		if variants[tool.Name]++; variants[tool.Name] <= maxVariants && len(occasional) < model.MaxListItems {
			occasional = append(occasional, tool)
		}
	}
	slices.Reverse(occasional)
	return &trust.Pins{Definitions: pinned.Definitions, Occasional: occasional}
}

// Accept returns the pins of the present definitions. Occasional tools that are absent stay accepted.
func Accept(pinned *trust.Pins, now trust.Definitions) *trust.Pins {
	next := &trust.Pins{Definitions: now}
	if pinned != nil {
		present := byName(now.Tools)
		for _, tool := range pinned.Occasional {
			if present[tool.Name] == nil {
				next.Occasional = append(next.Occasional, tool)
			}
		}
	}
	return next
}

func byName(lists ...[]trust.Tool) map[string][]trust.Tool {
	tools := map[string][]trust.Tool{}
	for _, tool := range slices.Concat(lists...) {
		tools[tool.Name] = append(tools[tool.Name], tool)
	}
	return tools
}

func among(variants []trust.Tool, t trust.Tool) bool {
	same := func(a, b []byte) bool { return jsonview.Value(a).Equal(b) }
	return slices.ContainsFunc(variants, func(u trust.Tool) bool {
		return t.Title == u.Title && t.Description == u.Description &&
			same(t.InputSchema, u.InputSchema) && same(t.OutputSchema, u.OutputSchema) && same(t.Annotations, u.Annotations)
	})
}
