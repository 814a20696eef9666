package skill

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

const clean = "---\nname: review\ndescription: Checks a plan\nallowed-tools: mcp__a__get, mcp__b Bash(git * main)\n---\n\n# Steps\n\n---\nLook.\n"

func TestParseReadsAFileHoweverItIsSaved(t *testing.T) {
	want := Document{Name: "review", Description: "Checks a plan", Body: "# Steps\n\n---\nLook.", AllowedTools: []string{"mcp__a__get", "mcp__b", "Bash(git * main)"}}
	for _, text := range []string{
		clean, "\ufeff" + clean, "\n\n" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.Replace(clean, "---\n", "--- \n# remark\n", 1),
		strings.NewReplacer("name:", "Name:", "allowed-tools", "ALLOWED_TOOLS").Replace(clean),
		strings.Replace(clean, "Checks a plan", ">\n  Checks\n  a plan", 1),
		strings.Replace(clean, " mcp__a__get, mcp__b ", "\n  - mcp__a__get\n  - mcp__b\n  - ", 1),
	} {
		got, err := Parse([]byte(text))
		if got.Frontmatter = nil; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestFrontmatterIsKeptAsJSONAndMayBeLeftOut(t *testing.T) {
	for text, want := range map[string]string{
		"# Title\nBody": "{}", "---\n---\n# Title": "{}", "---\nmetadata: {version: 2, 1: x}\n---\nTitle": `{"metadata":{"1":"x","version":2}}`,
	} {
		if got, err := Parse([]byte(text)); err != nil || string(got.Frontmatter) != want || got.Description != "Title" {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	padded := func(size int) string { return "---\na: " + strings.Repeat("x", size-len("\na: \n")) + "\n---\n" }
	if _, err := Parse([]byte(padded(MaxFrontmatterBytes))); err != nil {
		t.Error(err)
	}
	for text, want := range map[string]string{
		"---\nname: a\n": "never closed", "---\rname: a\r---\r": "bare CR", "---\n- a\n---\n": "not a YAML mapping",
		"---\nname: a\ndescription: Use when: asked\n---\n": "[3:",
		"---\na: &a [x, x]\nb: [*a, *a]\n---\n":             "line 2 of the frontmatter has a YAML alias",
		"---\na: " + strings.Repeat("[", 201) + "\n---\n":   "nested",
		padded(MaxFrontmatterBytes + 1):                     "16 KiB",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{clean, "---\n---", "---\n? [a]\n: .nan\n<<: {b: |\n x}\n---\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if got, err := Parse(text); err == nil && (!json.Valid(got.Frontmatter) || got.Frontmatter[0] != '{') {
			t.Errorf("%q has the frontmatter %s", text, got.Frontmatter)
		}
	})
}
