package form_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/ui/tui/form"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/tuitest"
)

const booking = `{"type":"object","required":["name","guests","room"],"properties":{
	"name":{"type":"string","title":"Name","description":"As on the passport, 与护照一致"},
	"guests":{"type":"integer","minimum":1,"maximum":8},
	"email":{"anyOf":[{"type":"string","format":"email"},{"type":"null"}],"default":null},
	"room":{"oneOf":[{"const":"s","title":"Single"},{"const":"d","title":"Double"}],"default":"d"},
	"breakfast":{"type":"boolean","default":true},
	"extras":{"type":"array","items":{"enum":["cot","parking","view"]}},
	"notes":{"type":"array","items":{"type":"string"}},
	"billing":{"type":"object","required":["city"],"properties":{"city":{"type":"string"},"vat":{"type":"string"}}}}}`

// desk is a user at a form in a dialog.
type desk struct {
	*tuitest.Driver
	t    *testing.T
	form *form.Form
	sent string
}

// backdrop is an empty view for the dialog to lie on.
type backdrop struct{}

func (backdrop) Keys() []kit.Group       { return nil }
func (backdrop) Typing() bool            { return false }
func (backdrop) Update(tea.Msg)          {}
func (backdrop) Draw(_, _ int) kit.Block { return kit.Block{} }

func open(t *testing.T, schema string) *desk {
	var env *kit.Env
	d := &desk{t: t, Driver: tuitest.Start(t, tuitest.Options{First: kit.Catalog, Views: map[kit.Tab]func(*kit.Env) kit.View{
		kit.Catalog: func(e *kit.Env) kit.View { env = e; return backdrop{} },
	}})}
	d.form = form.New(env, json.RawMessage(schema))
	d.form.Dialog("Book a room", "book", func(_ context.Context, values json.RawMessage) error {
		if strings.Contains(string(values), "Nobody") {
			return errors.New("nobody of that name is known")
		}
		return nil
	}, func(values json.RawMessage) { d.sent = string(values) })
	d.See("Book a room")
	return d
}

func (d *desk) submits(want string) {
	d.t.Helper()
	d.Press("ctrl+s")
	d.Until("the values", func() bool { return d.sent != "" })
	if d.sent != want {
		d.t.Errorf("the form sent\n%s, want\n%s", d.sent, want)
	}
}

func TestFieldsLeftAloneAreOmitted(t *testing.T) {
	d := open(t, booking)
	d.Golden("empty")
	d.Say("Ada")
	d.Type("2")
	d.Press("tab", "tab", "tab", "tab", "tab", "tab")
	d.submits(`{"name":"Ada","guests":2,"room":"d"}`)
}

func TestEveryKindOfField(t *testing.T) {
	d := open(t, booking)
	d.Say("林徽因")
	d.Say("3")
	d.Say("lin@example.com")
	d.Press("left", "enter", "n", "enter", "right", "right", "space", "left", "left", "space", "enter", "enter")
	d.Say("late")
	d.Press("enter")
	d.Say("quiet")
	d.Press("down", "enter")
	d.Type("北京")
	d.Golden("filled")
	d.Press("ctrl+r")
	d.Golden("raw")
	d.Press("ctrl+r")
	d.submits(`{"name":"林徽因","guests":3,"email":"lin@example.com","room":"s","breakfast":false,` +
		`"extras":["view","cot"],"notes":["late","quiet"],"billing":{"city":"北京"}}`)
}

func TestProblemsShowBesideFieldsUntilMended(t *testing.T) {
	d := open(t, booking)
	d.Press("tab")
	d.Say("9")
	d.See("guests*  ✗ must be at most 8")
	d.Type("ada")
	d.Press("ctrl+s")
	d.See("Name*  ✗ is required", "email  ✗ must be an email address")
	d.Golden("problems")
	d.Say("Nobody")
	d.Press("backspace", "8")
	d.Gone("must be at most")
	d.Press("tab", "ctrl+x", "ctrl+s")
	d.See("✗ nobody of that name is known", "Nobody")
	d.Press("up", "up", "ctrl+w")
	d.Gone("nobody of that name")
	d.Type("Ada")
	d.submits(`{"name":"Ada","guests":8,"room":"d"}`)
}

func TestTypedValues(t *testing.T) {
	for _, c := range []struct{ schema, typed, want string }{
		{`{"type":"integer"}`, "9007199254740993", `9007199254740993`},
		{`{"type":"number"}`, " 0.10000000000000000001 ", `0.10000000000000000001`},
		{`{"type":"string"}`, "007", `"007"`},
		{`{"type":"string"}`, "a\tb\r\n<c>\rd\x1b[2J ", `"a\tb\n<c>\nd\u001b[2J "`},
		{`{"type":"object"}`, `{"z": 1, "a": 2.50}`, `{"z":1,"a":2.50}`},
		{`{}`, "[1]", `[1]`},
		{`{}`, "words", `"words"`},
		{`{"type":["integer","null"]}`, "null", `null`},
	} {
		d := open(t, `{"properties":{"v":`+c.schema+`}}`)
		d.Paste(c.typed)
		d.CheckFit()
		d.submits(`{"v":` + c.want + `}`)
	}
}

func TestRawJSONThatIsWrongStaysForMending(t *testing.T) {
	d := open(t, `{"properties":{"n":{"type":"integer"}},"additionalProperties":false}`)
	d.Press("ctrl+r", "enter")
	d.Type(`"n" 1`)
	d.Press("ctrl+r")
	d.See("is not JSON at line 2", `"n" 1`)
	d.Press("left", ":", "right")
	d.Type(`,"other":true`)
	d.Press("ctrl+s")
	d.See("additional properties")
	d.Press("ctrl+r", "tab")
	d.See("other  any")
	d.Press("ctrl+x")
	d.submits(`{"n":1}`)
}

func TestARecursiveSchemaOpensAsFarAsTheUserGoes(t *testing.T) {
	d := open(t, `{"$ref":"#/$defs/node","$defs":{"node":{"type":"object","required":["name"],"properties":{
		"name":{"type":"string"},"children":{"type":"array","items":{"$ref":"#/$defs/node"}}}}}}`)
	for _, name := range []string{"a", "b"} {
		d.Say(name)
		d.Press("enter")
	}
	d.Type("c")
	d.Golden("recursive")
	d.submits(`{"name":"a","children":[{"name":"b","children":[{"name":"c"}]}]}`)
}

func TestASchemaThatRequiresItselfStillOpens(t *testing.T) {
	d := open(t, `{"type":"object","required":["a","b"],"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"}}}`)
	d.Press("ctrl+s")
	d.See("is required")
	d.CheckFit()
}

func TestRemovingItemsOmitsTheList(t *testing.T) {
	d := open(t, `{"properties":{"tags":{"type":"array","items":{"type":"string"}},"picks":{"type":"array","items":{"enum":[1,2]}}}}`)
	d.Press("enter", "a", "ctrl+x", "down", "space", "space")
	d.submits(`{}`)
}

func TestATallFormScrollsAndKeepsItsButtons(t *testing.T) {
	var properties []string
	for i := range 40 {
		properties = append(properties, fmt.Sprintf(`"field%d":{"type":"string"}`, i))
	}
	d := open(t, `{"properties":{`+strings.Join(properties, ",")+`}}`)
	d.Resize(60, 20)
	d.See("field0", "↓", "ctrl+s book")
	d.Press("shift+tab", "z")
	d.See("field39", "↑", "ctrl+s book")
	d.Click("ctrl+s book")
	d.Until("the values", func() bool { return d.sent == `{"field39":"z"}` })
}

func TestTheRealCursorIsAtTheCaret(t *testing.T) {
	d := open(t, `{"properties":{"v":{"type":"string"}}}`)
	d.Resize(60, 20)
	at := func(text string) {
		t.Helper()
		x, y := d.Find(text)
		if cursor := d.Root.View().Cursor; cursor == nil || cursor.X != x || cursor.Y != y {
			t.Errorf("the cursor is at %+v, want %d,%d:\n%s", cursor, x, y, d.Screen())
		}
	}
	d.Type("你好世界")
	d.Press("left", "left")
	at("世界")
	d.Paste(strings.Repeat("长", 500))
	at("世界")
	d.Click("界")
	at("界")
	d.Paste("e\u0301👩‍👩‍👧")
	d.Press("backspace", "backspace", "ctrl+u")
	d.submits(`{"v":"界"}`)
}

func TestTheMouseFillsAForm(t *testing.T) {
	d := open(t, booking)
	d.Click("Single")
	d.Click("parking")
	d.Click("guests")
	d.Type("1")
	d.Click("Name")
	d.Type("Ada")
	d.submits(`{"name":"Ada","guests":1,"room":"s","extras":["parking"]}`)
}

func TestSuggestionsFollowTheTextAndTheOtherFields(t *testing.T) {
	d := open(t, `{"properties":{"team":{"type":"string"},"lead":{"type":"string"}}}`)
	d.form.Suggest(func(_ context.Context, name, prefix string, others json.RawMessage) ([]string, error) {
		values := map[string][]string{`team{}`: {"Sales", "Search"}, `lead{"team":"Search"}`: {"Grace\x1b[2J"}}[name+string(others)]
		return slices.DeleteFunc(values, func(value string) bool { return !strings.HasPrefix(value, prefix) }), nil
	})
	d.See("↳ Sales", "↳ Search")
	d.Type("Se")
	d.Gone("Sales")
	d.Press("down", "tab")
	d.See("↳ Grace␛[2J")
	d.submits(`{"team":"Search"}`)
}
