package variable

import (
	"strings"
	"testing"
)

func lookup(name string) (string, bool) {
	value, set := map[string]string{"A": "a", "EMPTY": "", "TRICK": "${A}"}[name]
	return value, set
}

var expansions = map[string]string{
	"${A}-${env:A}-{env:A}": "a-a-a", "${A:-x}": "a", "${NONE:-x}": "x", "${EMPTY:-x}": "x", "<${EMPTY}${NONE:-}>": "<>",
	"${NONE:-${A}}!": "a!", "${A:-${NONE}}!": "a!", "${NONE:-1${NONE:-2}3}4": "1234", `${NONE:-{"k": 1}}`: `{"k": 1}`,
	`{"k": "${A}"}`: `{"k": "a"}`, "${TRICK}": "${A}", "$${A}": "$a",
	"$A $$ $ $(id) `id` ${} ${1} ${A%x} {A} ${A": "$A $$ $ $(id) `id` ${} ${1} ${A%x} {A} ${A",
}

func TestExpand(t *testing.T) {
	for text, want := range expansions {
		if got, err := Expand(text, lookup); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{"${NONE}": "NONE is not set", "${X:-{env:Y}}": "Y is not set", "${input:api-key}": "VS Code"} {
		if _, err := Expand(text, lookup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestDeepDefaultsNeedNoStack(t *testing.T) {
	const depth = 200_000
	if got, err := Expand(strings.Repeat("${N:-", depth)+"x"+strings.Repeat("}", depth), lookup); got != "x" || err != nil {
		t.Errorf("got %.20q, %v", got, err)
	}
}

// A trust prompt lists References, so Expand must read no variable beyond them.
func FuzzExpand(f *testing.F) {
	for text := range expansions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		listed := map[string]bool{}
		for _, reference := range References(text) {
			listed[reference.Name] = true
		}
		got, err := Expand(text, func(name string) (string, bool) {
			if !listed[name] {
				t.Errorf("%q reads %s, which is not listed", text, name)
			}
			return lookup(name)
		})
		if len(listed) == 0 && (got != text || err != nil) {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	})
}
