package main

import (
	"fmt"
	"time"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e/screen"
	"github.com/patchbay-mcp/patchbay/model"
)

func workbenchCases() []benchCase {
	items := conversationItems()
	catalog := func(unit string, add kind, sizes ...int) benchCase {
		return benchCase{name: "workbench: filter Catalog's " + unit, sizes: sizes, unit: unit, run: func(t *trial, size int) { filterCatalog(t, t.lab(add, size, 0), size) }}
	}
	return []benchCase{
		{name: "workbench: resume", sizes: items, unit: "items", run: func(t *trial, size int) {
			term, _ := t.resumed(size)
			term.Quit()
		}},
		{name: "workbench: one key", sizes: items[1:], unit: "items", constant: true, run: oneKey},
		{name: "workbench: find in the transcript", sizes: items[1:], unit: "items", run: findInTranscript},
		{name: "workbench: open Traffic", sizes: []int{50, 500}, unit: "calls", constant: true, run: openTraffic},
		catalog("tools", tool, 1000, 10_000), catalog("resources", resource, 2000, 20_000),
	}
}

func (t *trial) resumed(items int) (*screen.Terminal, stored) {
	c := t.store(items)
	t.script(model.APIChat)
	term := t.workbench("--resume", c.id)
	term.See(c.last)
	return term, c
}

// press times some keys, until the screen shows a text.
func (t *trial) press(term *screen.Terminal, shown string, keys ...string) time.Duration {
	t.time(func() { term.Type(keys...); term.See(shown) })
	return t.timed
}

func oneKey(t *trial, size int) {
	term, _ := t.resumed(size)
	var echoes []time.Duration
	word := t.Mark()
	for i := range word {
		echoes = append(echoes, t.press(term, "› "+word[:i+1], word[i:i+1]))
	}
	t.timed = median(echoes)
	term.Quit()
}

func findInTranscript(t *trial, size int) {
	term, c := t.resumed(size)
	t.press(term, c.first, screen.Ctrl('f'), c.first[:len(c.first)-1])
	term.Quit()
}

func openTraffic(t *trial, size int) {
	s := t.lab(tool, 10, 200)
	loop(t, model.APIChat, func(t *trial, exchanges ...exchange) {
		term := t.workbench()
		term.Type(exchanges[0].message, screen.Enter)
		term.See(exchanges[0].answer)
		t.press(term, "tools/call", screen.Alt('3'))
		term.Quit()
	}, s, size)
}

// filterCatalog times from the first key of a name until the list shows its item.
func filterCatalog(t *trial, s subject, size int) {
	term := t.workbench()
	term.Type(screen.Alt('2'))
	term.See(fmt.Sprint("Catalog ", size))
	name := s.name[len(s.name)-len(s.mark):]
	t.press(term, name, "/", name[:len(name)-1])
	term.Quit()
}
