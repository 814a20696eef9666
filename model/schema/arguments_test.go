package schema_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model/schema"
)

var splitCases = map[string][]string{
	" \t":                     nil,
	`a=1  b="two words" c=''`: {"a=1", "b=two words", "c="},
	`"" 'a "b"'`:              {"", `a "b"`},
	`path=C:\dir\ it's`:       {`path=C:\dir\`, "it's"},
	`a=["x y", 1] b={"c": 2}`: {`a=["x y", 1]`, `b={"c": 2}`},
	`a=b="c d=[`:              {`a=b="c`, "d=["},
	`a={"key":"YQ=="}`:        {`a={"key":"YQ=="}`},
	"名=值\u3000b=\xff":         {"名=值", "b=\xff"},
}

func TestSplit(t *testing.T) {
	for line, want := range splitCases {
		if got, err := schema.Split(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
	if _, err := schema.Split(`a="b`); err == nil {
		t.Error("an open quote passed")
	}
}

func TestSplitUndoesQuoting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.StringMatching(`[a "=\\\[{\n]*`)).Draw(t, "values")
		var line string
		var want []string
		for _, value := range values {
			line, want = line+" k='"+value+"'", append(want, "k="+value)
		}
		if got, err := schema.Split(line); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

const typed = `{"properties":{"text":{"type":"string"},"n":{"type":"integer"},"yes":{"type":"boolean"},"any":{},
	"maybe":{"type":["number","null"]},"either":{"type":["boolean","string"]},"pick":{"enum":["1",2]},
	"list":{"type":"array","items":{"type":"integer"}},"nest":{"type":"array","items":{"$ref":"#/properties/nest"}},
	"d":{"default":1.0}},"additionalProperties":{"type":"string"}}`

func arguments(line string) (json.RawMessage, error) {
	words, err := schema.Words(line)
	if err != nil {
		return nil, err
	}
	return schema.Parse([]byte(typed)).Arguments(words)
}

func TestArguments(t *testing.T) {
	for line, want := range map[string]string{
		``:                              `{}`,
		`text=007 n=9007199254740993`:   `{"text":"007","n":9007199254740993}`,
		`text=null maybe=null yes=true`: `{"text":"null","maybe":null,"yes":true}`,
		`any=[1] other=1`:               `{"any":[1],"other":"1"}`,
		`any=<a>=b`:                     `{"any":"<a>=b"}`,
		`either=1 pick=1`:               `{"either":"1","pick":"1"}`,
		`either=true pick=2`:            `{"either":true,"pick":2}`,
		`list=1`:                        `{"list":[1]}`,
		` {"n": "as it is"} `:           `{"n": "as it is"}`,
		`n=1.5`:                         `n: "1.5" is not a whole number`,
		`list=a`:                        `list: "a" is not a whole number`,
		`list=[1,`:                      `list: "[1," is not a JSON array`,
		`nest=1`:                        `nest: "1" is not a JSON array`,
		`n=1 n=2`:                       `n is given twice`,
		`word`:                          `"word" is not key=value`,
		`{"n":`:                         `the arguments are not a JSON object`,
	} {
		if got, err := arguments(line); err == nil && string(got) != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %s", line, got, err, want)
		}
	}
}

func TestWithDefaults(t *testing.T) {
	for given, want := range map[string]string{``: `{"d":1.0}`, `null`: `{"d":1.0}`, `{"n":1}`: `{"n":1,"d":1.0}`, `{"d":null}`: `{"d":null}`, `[]`: `[]`} {
		if got := schema.Parse([]byte(typed)).WithDefaults([]byte(given)); string(got) != want {
			t.Errorf("%s: got %s", given, got)
		}
	}
}

func FuzzArguments(f *testing.F) {
	for line := range splitCases {
		f.Add(line)
	}
	f.Add(`list=1 n=2 any={"a": 1} either=x`)
	f.Fuzz(func(t *testing.T, line string) {
		if got, err := arguments(line); err == nil && schema.ParseMembers(got) == nil {
			t.Fatalf("%s is not an object", got)
		}
	})
}

func TestMembersKeepOrderAndLetTheLastCount(t *testing.T) {
	members := schema.ParseMembers([]byte(` {"z": 1.0, "a": [ 1 ], "z": 2} `))
	members.Set("z", []byte("3"))
	members.Set("<new>", nil)
	if got := members.JSON(); string(got) != `{"z":1.0,"a":[ 1 ],"z":3,"<new>":null}` || string(members.Get("z")) != "3" {
		t.Errorf("got %s", got)
	}
}

func FuzzMembers(f *testing.F) {
	for _, seed := range []string{`{}`, `{"a\"\\":"}\\","b":[{"c":"]"},-1e5] ,"\u00e9":null}`, `{"a":1}x`, `[1]`, `null`, "{\"\xff\u2028\":true}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		var want, got map[string]json.RawMessage
		_ = json.Unmarshal(raw, &want)
		if members := schema.ParseMembers(raw); members != nil {
			if err := json.Unmarshal(members.JSON(), &got); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
		if text := string([]rune(string(raw))); schema.Plain(schema.Quote(string(raw))) != text {
			t.Fatalf("%q does not survive quoting", text)
		}
	})
}
