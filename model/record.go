package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Event is something that happened: a plain, serialisable value.
type Event interface{ eventType() string }

// Record is an event with its place in time.
type Record struct {
	// Seq rises with each record of one engine. It is not stored.
	Seq  uint64
	Time time.Time
	// Replayed marks a record that comes from the journal.
	Replayed bool
	Event    Event
}

// Durable reports whether an event belongs in the journal.
func Durable(event Event) bool {
	switch e := event.(type) {
	case UserSaid, ModelSaid, Briefed, Compacted, CallSent, Granted, PipelineStarted, Step:
		return true
	case Call:
		return !e.ByHand
	case CallEnded:
		return !e.ByHand
	}
	return false
}

// Line encodes the record as one line of JSON: its type, its time, then the
// event's own fields. The journal and stream-json share this form.
func (r Record) Line() ([]byte, error) {
	var line bytes.Buffer
	line.WriteString(`{"type":"` + r.Event.eventType() + `","time":"`)
	line.Write(r.Time.UTC().AppendFormat(line.AvailableBuffer(), "2006-01-02T15:04:05.000Z"))
	line.WriteByte('"')
	head := line.Len()

	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r.Event); err != nil {
		return nil, fmt.Errorf("encode a %s event: %w", r.Event.eventType(), err)
	}
	// The event's opening brace becomes the comma that joins it to the head.
	joined := line.Bytes()
	if joined[head+1] == '}' {
		return append(joined[:head], "}\n"...), nil
	}
	joined[head] = ','
	return joined, nil
}

// ParseRecord decodes a line that [Record.Line] made.
func ParseRecord(line []byte) (Record, error) {
	rest, isRecord := bytes.CutPrefix(line, []byte(`{"type":"`))
	kind, rest, hasTime := bytes.Cut(rest, []byte(`","time":"`))
	stamp, _, _ := bytes.Cut(rest, []byte(`"`))
	if !isRecord || !hasTime {
		return Record{}, errors.New("not a record")
	}
	decode, ok := decoders[string(kind)]
	if !ok {
		return Record{}, fmt.Errorf("unknown record type %q", kind)
	}
	var record Record
	if err := record.Time.UnmarshalText(stamp); err != nil {
		return Record{}, err
	}
	var err error
	record.Event, err = decode(line)
	return record, err
}

type decoder func(line []byte) (Event, error)

var decoders = func() map[string]decoder {
	all := map[string]decoder{}
	for _, add := range []func(map[string]decoder){
		register[ServerStatus], register[Warning], register[CatalogChanged], register[ResourceUpdated],
		register[SettingsChanged], register[Opened], register[ModelChosen], register[ModeChosen],
		register[QueueChanged], register[TurnStarted], register[TurnEnded], register[Waiting],
		register[UserSaid], register[TextDelta], register[ReasoningDelta], register[Retrying],
		register[ModelSaid], register[Briefed], register[Compacted], register[Question],
		register[QuestionClosed], register[Call], register[CallSent], register[Progress],
		register[CallEnded], register[Granted], register[PipelineStarted], register[Step],
	} {
		add(all)
	}
	return all
}()

func register[E Event](all map[string]decoder) {
	var zero E
	all[zero.eventType()] = func(line []byte) (Event, error) {
		var event E
		err := json.Unmarshal(line, &event)
		return event, err
	}
}
