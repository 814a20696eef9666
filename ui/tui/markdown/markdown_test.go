package markdown_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/markdown"
	"github.com/patchbay-mcp/patchbay/ui/tui/theme"
)

func plain(lines []string) string { return kit.Strip(strings.Join(lines, "\n")) }

func TestRender(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"spans":        {"# Title\n**b** *i* `c` ~~s~~ \\* &amp;", "Title\n\nb i c s * &"},
		"links":        {"[docs](http://a.test) <http://b.test>", "docs (http://a.test)\nhttp://b.test"},
		"lists":        {"9. one two three four five six\n10. b\n    - [x] c", " 9. one two three four\n    five six\n10. b\n    • [✓] c"},
		"quote":        {"> a\n> b", "▎ a\n▎ b"},
		"code":         {"```go\nif x {\n\ty()\n}\n```", "│ if x {\n│     y()\n│ }"},
		"html":         {"<!--\nhidden\n-->", "<!--\nhidden\n-->"},
		"table":        {"|名字|n|\n|-|-:|\n|a|100|", "名字    n\n────  ───\na     100"},
		"tight table":  {"|a|b|\n|-|-|\n|one two three|four five six|", "a            b\n───────────  ───────────\none two      four five\nthree        six"},
		"wide table":   {"|a|b|c|\n|-|-|-|\n|111111111|222222222|333333333|", "a: 111111111\nb: 222222222\nc: 333333333"},
		"escapes":      {"\x1b[2J &#27;]0;x&#7;", "␛[2J ␛]0;x␇"},
		"chinese wrap": {"这是一段很长的中文文字，需要在合适的地方换行。", "这是一段很长的中文文字，\n需要在合适的地方换行。"},
	} {
		if got := plain(markdown.Render(theme.Dark(), c.source, 24)); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
}

func TestCodeAndJSONAreColoured(t *testing.T) {
	dark := theme.Dark()
	if got := markdown.Code(dark, "go", "func f() {}", 40)[0]; !strings.HasPrefix(got, dark.Keyword.Render("func")) {
		t.Errorf("Go: %q", got)
	}
	want := []string{"{", "  " + dark.Name.Render(`"z\""`) + ": " + dark.Number.Render("1") + ",", "  " + dark.Name.Render(`"a"`) + ": " + dark.Text.Render(`"b"`), "}"}
	if got := markdown.JSON(dark, []byte(`{"z\"":1,"a":"b"}`), 40); !slices.Equal(got, want) {
		t.Errorf("JSON: %q", got)
	}
}

func TestStreamEqualsOnePass(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"word ", "中文", "\n", "\n\n", "\n\n", "# ", "- ", "1. ", "> ", "    ", "  ", "```go\n", "```\n", "x := `a`", "**", "*", "---", "===",
		"|a|b|\n", "|-|-|\n", "[a]: http://x.test", "[a]", "<div>", "<!--", "-->", "\r\n",
	})
	dark := theme.Dark()
	rapid.Check(t, func(t *rapid.T) {
		document := strings.Join(rapid.SliceOfN(pieces, 1, 40).Draw(t, "pieces"), "")
		var stream markdown.Stream
		for end := range document {
			if got, want := plain(stream.Render(dark, document[:end], 30)), plain(markdown.Render(dark, document[:end], 30)); got != want {
				t.Fatalf("after %q:\n%s\nwant:\n%s", document[:end], got, want)
			}
		}
	})
}

func TestFinishedStreamHasTheSameColours(t *testing.T) {
	const document = "# A\n\n```go\ns := `two\nlines`\n```\n\n|a|b|\n|-|-|\n|1|2|\n\nThe **end**."
	dark, stream := theme.Dark(), markdown.Stream{}
	for end := range document {
		stream.Render(dark, document[:end], 30)
	}
	if got, want := stream.Render(dark, document, 30), markdown.Render(dark, document, 30); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func FuzzRenderIsInertAndFits(f *testing.F) {
	for _, seed := range []string{"\x1b[31m", "&#x9b;", "```\x1b\n\x07", "[a](\x1b)", "|a|\n|-|\n|\t\x00|", strings.Repeat("> ", 40) + "a", `{"a":"\`} {
		f.Add(seed)
	}
	bare := &theme.Theme{}
	f.Fuzz(func(t *testing.T, source string) {
		for _, line := range slices.Concat(markdown.Render(bare, source, 20), markdown.JSON(bare, []byte(source), 20), markdown.Code(bare, "json", source, 20)) {
			if strings.ContainsFunc(line, unicode.IsControl) || kit.Width(line) > 20 {
				t.Fatalf("%q gave the line %q", source, line)
			}
		}
	})
}
