package main

import (
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/cmd/bench/fixture"
	"github.com/patchbay-mcp/patchbay/model"
)

func transportCases() (cases []benchCase) {
	for _, transport := range fixture.Transports() {
		serve := func(t *trial, bytes int) subject {
			s := t.offer(tool, 10, bytes)
			t.declare(lab, s.Serve(t, transport))
			return s
		}
		cases = append(cases,
			benchCase{name: string(transport) + ": calls in a loop", sizes: []int{30, 300}, unit: "calls", run: func(t *trial, size int) {
				loop(t, model.APIChat, headless, serve(t, 200), size)
			}},
			benchCase{name: string(transport) + ": a large result", sizes: []int{1000, 10_000}, unit: "kB", run: func(t *trial, size int) {
				s := serve(t, size*kB)
				t.expect(t.patchbay("mcp", "call", lab, s.name), s.text)
			}})
	}
	return cases
}

func commandCases() []benchCase {
	list := func(what string, add kind, sizes ...int) benchCase {
		return benchCase{name: "mcp " + what, sizes: sizes, unit: what, run: func(t *trial, size int) {
			s := t.lab(add, size, 0)
			t.expect(t.listed(size, "mcp", what, lab), s.name)
		}}
	}
	use := func(verb string, add kind, sizes ...int) benchCase {
		return benchCase{name: "mcp " + verb, sizes: sizes, unit: "kB", run: func(t *trial, size int) {
			s := t.lab(add, 10, size*kB)
			t.expect(t.patchbay("mcp", verb, lab, s.name), strings.TrimSpace(s.text))
		}}
	}
	tools := []int{100, 1000, 10_000}
	return []benchCase{
		list("tools", tool, tools...), list("resources", resource, 200, 2000, 20_000),
		list("prompts", prompt, 100, 1000), list("skills", skill, 10, 100, 1000),
		use("read", resource, 1000, 10_000), use("prompt", prompt, 100, 1000), use("skill", skill, 1, 10),
		{name: "mcp skills, local", sizes: []int{100, 1000}, unit: "skills", run: localSkills},
		{name: "mcp call, large arguments", sizes: []int{500, 5000}, unit: "kB", run: largeArguments},
		{name: "mcp search", sizes: tools, unit: "tools", run: search},
		{name: "mcp lint", sizes: tools[:2], unit: "tools", run: lint},
		{name: "mcp diff", sizes: tools[:2], unit: "tools", run: diff},
	}
}

func localSkills(t *trial, size int) {
	for i := range size {
		name := fmt.Sprint("skill-", i)
		t.home.Write(t.home.ConfigDir+"/skills/"+name+"/SKILL.md", fixture.SkillFile(name, t.Words(20), t.Markdown(300)))
	}
	t.listed(size, "mcp", "skills")
}

func largeArguments(t *trial, size int) {
	s := t.lab(tool, 10, 200)
	command := t.command("mcp", "call", lab, s.name, "-")
	command.Stdin = strings.NewReader(fmt.Sprintf(`{"query":%q}`, t.Text(size*kB)))
	t.expect(t.finish(command), s.text)
}

func search(t *trial, size int) {
	s := t.lab(tool, size, 0)
	t.expect(t.listed(1, "mcp", "search", s.name, "--limit", "1"), labTool+s.name)
}

func lint(t *trial, size int) {
	s, undescribed := t.offer(tool, size, 0), t.Mark()
	tool(t, s.Server, undescribed, "", "")
	t.serve(s.Server)
	t.expect(t.home.Finish(t.command("mcp", "lint", lab)).Stdout, undescribed)
}

// diff compares with a listing in which one tool had another description.
func diff(t *trial, size int) {
	s, old := t.lab(tool, size, 0), t.Mark()
	saved := t.home.Write("tools.json", strings.Replace(t.listed(size, "mcp", "tools", lab), " "+s.name, " "+old, 1))
	t.expect(t.home.Finish(t.command("mcp", "diff", lab, "--against", saved)).Stdout, old, s.name)
}
