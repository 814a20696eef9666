package safe

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const secret = `s3cret/"token"&more`

func masker(secrets ...string) *Masker {
	m := &Masker{}
	m.Add(secrets...)
	return m
}

func TestMasksEachSpelling(t *testing.T) {
	m := masker(secret, "postgres", "123456789012345")
	for text, want := range map[string]string{
		"a " + secret + " b":              "a " + Mask + " b",
		`s3cret%2F%22token%22%26more`:     Mask,
		`s3cret\/\"token\"&more`:          Mask,
		`s3cret/\"token\"\u0026more`:      Mask,
		"postgres is a short common word": "postgres is a short common word",
	} {
		if got := m.String(text); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
	if got := string(m.JSON([]byte(`{"n":123456789012345,"m":7}`))); got != `{"n":"`+Mask+`","m":7}` {
		t.Errorf("a numeric credential: got %s", got)
	}
}

func TestOverlappingSecretsLeaveNothing(t *testing.T) {
	if got := masker("aaaaaaaabbbbbbbb", "bbbbbbbbcccccccc").String("<aaaaaaaabbbbbbbbcccccccc>"); got != "<"+Mask+">" {
		t.Errorf("got %s", got)
	}
}

func TestStreamMasksWhereverTheTextIsCut(t *testing.T) {
	m := masker(secret, "abababababab")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{secret, "s3cret", " ", "ab", "abababab", "é"})).Draw(t, "text"), "")
		stream, shown := m.Stream(), ""
		for rest := text; rest != ""; {
			cut := rapid.IntRange(1, len(rest)).Draw(t, "cut")
			shown, rest = shown+stream.Write(rest[:cut]), rest[cut:]
		}
		if shown += stream.Flush(); shown != m.String(text) {
			t.Fatalf("streamed %q, whole %q", shown, m.String(text))
		}
	})
}

func TestHeadNeverEndsInsideASecret(t *testing.T) {
	text := "é " + secret + " tail"
	for n := range len(text) {
		if head := masker(secret).Head(text, n); strings.Contains(head, "s3") || !utf8.ValidString(head) {
			t.Errorf("%d bytes: %q", n, head)
		}
	}
}

func TestEscapesBecomeVisible(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Text("a\x1b]52;c;x\a\r\nb\tc\u202e\u009b\xff"), "a␛]52;c;x␇\nb\tc<U+202E><U+009B>\ufffd"},
		{Line(" a\n\tb "), "a b"},
		{Reveal("rm\u200b -rf\u00a0/\n"), "rm<U+200B> -rf<U+00A0>/␊"},
		{Clip("天气预报", 4), "天气预报"},
		{Clip("天气预报", 3), "天气预… [cut at 3 characters]"},
		{Command("a", "b c", "it's", ""), `a 'b c' 'it'"'"'s' ''`},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func FuzzInert(f *testing.F) {
	for _, seed := range []string{"plain", "\x1b[2J\u009d0;t\a", "\u2066x\u2069\r", "\xc2", "\xc2\r\n\x9b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		shown := Text(text)
		if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && r != '\t' && acts(r) }) {
			t.Errorf("%q shows as %q", text, shown)
		}
		encoded, _ := json.Marshal(text)
		var before, after string
		inert := JSON(encoded)
		if json.Unmarshal(encoded, &before) != nil || json.Unmarshal(inert, &after) != nil || before != after || strings.ContainsFunc(string(inert), acts) {
			t.Errorf("%s became %s", encoded, inert)
		}
	})
}
