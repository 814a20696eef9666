package traffic

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// filter narrows the list, besides its text. The zero value lets every frame through.
type filter struct {
	server, method string
	call           string
	errors         bool
}

func (by filter) passes(f *frame) bool {
	return (by.server == "" || f.Server == by.server) && (by.method == "" || f.Method == by.method) &&
		(by.call == "" || f.Call == by.call) && (!by.errors || f.troubled())
}

// troubled reports whether a frame is an error, is noise, or had to be repaired.
func (f *frame) troubled() bool { return f.Failed || f.Kind == model.FrameNoise || len(f.Repairs) > 0 }

func (by filter) String() string {
	labels := []string{by.server, by.method}
	if by.call != "" {
		labels = append(labels, "one call")
	}
	if by.errors {
		labels = append(labels, "errors")
	}
	return strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), " · ")
}

// holding keeps the frames whose server, method or body hold every word of the query, in any case.
func holding(frames []*frame, query string) (kept []*frame) {
	words := kit.WordsOf(query)
	for _, f := range frames {
		if f.asked != query {
			f.asked, f.holds = query, words.AllIn(f.Server+" "+f.Method+" "+string(f.Body))
		}
		if f.holds {
			kept = append(kept, f)
		}
	}
	return kept
}

func (v *View) setFilter(by filter) {
	v.filter = by
	v.relist()
}

func (v *View) relist() {
	v.list.SetItems(slices.DeleteFunc(slices.Clone(v.buffer.frames), func(f *frame) bool { return !v.filter.passes(f) }))
}

// pickValue lets the user filter by one of the values that a field of the frames has.
func (v *View) pickValue(noun string, field func(*frame) string, chosen *string) {
	counts := map[string]int{}
	for _, f := range v.buffer.frames {
		counts[field(f)]++
	}
	delete(counts, "")
	only := func(value string) func() {
		return func() {
			*chosen = value
			v.relist()
		}
	}
	options := []kit.Option{{Label: "All " + noun + "s", Pick: only("")}}
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		options = append(options, kit.Option{Label: value, Aside: strconv.Itoa(counts[value]), Pick: only(value)})
	}
	v.env.Pick("Show one "+noun, options).Select(*chosen)
}
