package jsonc

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEditsFollowTheLayout(t *testing.T) {
	set := func(d *Document) { d.Set([]string{"k"}, []int{1}) }
	remove := func(d *Document) { d.Delete([]string{"k"}) }
	for _, c := range []struct {
		edit          func(*Document)
		before, after string
	}{
		{set, "", "{\n  \"k\": [\n    1\n  ]\n}\n"},
		{set, "// note", "// note\n{\n  \"k\": [\n    1\n  ]\n}\n"},
		{set, "{ // note\n}", "{ // note\n  \"k\": [\n    1\n  ]\n}"},
		{set, `{ "a": 1 }`, `{ "a": 1, "k": [1] }`},
		{set, "{\n    \"a\": 1, // a\n    // end\n}", "{\n    \"a\": 1, // a\n    // end\n    \"k\": [\n        1\n    ],\n}"},
		{set, `{"k": [ 1 /* same */ ]}`, `{"k": [ 1 /* same */ ]}`},
		{remove, "{\n  \"k\": 1\n}", "{}"},
		{remove, `{"k": 1, "a": 2, "k": 3}`, `{"a": 2}`},
		{remove, "{\r\n  // above\r\n  \"k\": 1,\r\n  \"a\": 2\r\n}", "{\r\n  // above\r\n  \"a\": 2\r\n}"},
		{remove, "{\n  \"a\": 2, // a\n  \"k\": 1 // k\n}", "{\n  \"a\": 2 // a\n  // k\n}"},
	} {
		document, err := Edit([]byte(c.before))
		if err != nil {
			t.Fatal(err)
		}
		c.edit(document)
		if got, err := document.Text(); err != nil || string(got) != c.after {
			t.Errorf("%q became %q, %v; want %q", c.before, got, err, c.after)
		}
	}
}

func TestEditsActLikeAMapAndKeepEveryComment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		comments := 0
		gap := func() string {
			comments++
			return strings.ReplaceAll(rapid.SampledFrom([]string{"", " ", "\n\t", "\r\n  ", "/*note # ,}*/", " // note # \",\n"}).Draw(t, "gap"), "#", fmt.Sprint(comments))
		}
		want, text := map[string]int{}, gap()+"{"
		for i, count := 0, rapid.IntRange(0, 4).Draw(t, "members"); i < count; i++ {
			want[fmt.Sprint(i)] = i
			if text += fmt.Sprintf(`%s"%d": %[2]d%s`, gap(), i, gap()); i < count-1 || rapid.Bool().Draw(t, "comma") {
				text += ","
			}
		}
		text += gap() + "}" + gap()
		document, err := Edit([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 11), 1, 8).Draw(t, "steps") {
			if name := fmt.Sprint(step / 2); step%2 == 0 {
				document.Delete([]string{name})
				delete(want, name)
			} else {
				document.Set([]string{name}, step)
				want[name] = step
			}
		}
		edited, err := document.Text()
		got := map[string]int{}
		if err != nil || json.Unmarshal(document.Root().JSON(), &got) != nil || !reflect.DeepEqual(got, want) ||
			strings.Count(string(edited), "note") != strings.Count(text, "note") {
			t.Fatalf("%q became %q, %v; want %v", text, edited, err, want)
		}
	})
}

func FuzzEdit(f *testing.F) {
	for _, seed := range []string{"", "/**/", "{\"a\":{\"b\":[1,],}//\n}", `{"a":1,"a":{"b":null}}`, `{"\u0061":"\"//"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		document, err := Edit(text)
		if err != nil {
			return
		}
		path := []string{"a", "b"}
		document.Delete(path)
		document.Append(path, 1)
		document.Append(path, 2, 3)
		document.DeleteItems(path, func(item Node) bool { return string(item.JSON()) == "2" })
		if edited, err := document.Text(); err != nil || string(document.Root().Get(path...).JSON()) != "[1,3]" {
			t.Errorf("%q became %q, %v", text, edited, err)
		}
	})
}
