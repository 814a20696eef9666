package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"
)

func TestRecordsSurviveTheirLine(t *testing.T) {
	at := time.Date(2030, 1, 2, 3, 4, 5, 6e6, time.UTC)
	for _, event := range []Event{
		TurnStarted{},
		Warning{Code: "c", Server: "s", Message: "a <b> \x1b"},
		Call{ID: "c1", Name: "n", Tool: "t", Arguments: json.RawMessage(`{"z":9007199254740993,"a":"<&>"}`), Hints: Hints{ReadOnly: new(true)}},
		ModelSaid{Model: "p/m", Message: &Message{Role: RoleAssistant, Native: &Native{Model: "p/m", Data: json.RawMessage(`[{"sig":"a<b"}]`)}}},
		Briefed{Prefix: &Prefix{System: "s"}, Only: []string{}},
		Compacted{Elided: map[int]string{3: "x"}},
	} {
		line, err := Record{Time: at, Event: event}.Line()
		if err != nil || !json.Valid(line) {
			t.Fatalf("%T: %s, %v", event, line, err)
		}
		if got, err := ParseRecord(line); err != nil || !got.Time.Equal(at) || !reflect.DeepEqual(got.Event, event) {
			t.Errorf("%s came back as %#v, %v", line, got.Event, err)
		}
	}
}

func FuzzParseRecord(f *testing.F) {
	f.Add([]byte(`{"type":"user","time":"2030-01-02T03:04:05.000Z","text":"hi","messages":[null]}`))
	f.Add([]byte(`{"type":"assistant","time":"2030-01-02T03:04:05.000Z"}`))
	f.Add([]byte(`{"type":"step","time":"2030-01-02T03:04:05.000Z","index":-1}`))
	f.Add([]byte(`{"type":"text","time":"`))
	f.Fuzz(func(t *testing.T, line []byte) {
		record, err := ParseRecord(line)
		if err != nil {
			return
		}
		new(State).Apply(record)
		if again, err := record.Line(); err != nil || !json.Valid(again) {
			t.Errorf("%q parses, and then encodes as %q, %v", line, again, err)
		}
	})
}

func TestFaultSurvivesWrapping(t *testing.T) {
	wrapped := errors.Join(nil, fmt.Errorf("outer: %w", FaultNeedsUser.Errorf("inner")))
	if FaultOf(wrapped) != FaultNeedsUser || FaultOf(errors.New("x")) != FaultFailed || FaultOf(nil) != "" {
		t.Errorf("FaultOf(%v) = %s", wrapped, FaultOf(wrapped))
	}
}
