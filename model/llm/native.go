package llm

import (
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/patchbay-mcp/patchbay/model"
)

const nativeVersion = 1

// native is the data of a [model.Native]: a reply's parts in their order. Text
// and calls are only marked there, since the message holds them.
type native struct {
	Version int       `json:"version"`
	API     model.API `json:"api"`
	Parts   []part    `json:"parts"`
}

type partKind string

const (
	partText   partKind = "text"
	partCall   partKind = "call"
	partOpaque partKind = "opaque"
)

// part is a stretch of text, a call, or something that only the provider reads.
type part struct {
	Kind partKind `json:"kind"`
	// Opaque is a whole block, or for text or a call the members that go back with it.
	Opaque json.RawMessage `json:"opaque,omitempty"`
	// Bytes is the length of a text.
	Bytes int `json:"bytes,omitempty"`

	text string
	call model.ModelCall
}

// nativeOf returns nil if no part has anything opaque.
func nativeOf(parts []part, maker target) *model.Native {
	if !slices.ContainsFunc(parts, func(p part) bool { return p.Opaque != nil }) {
		return nil
	}
	// Marshal compacts and escapes, so no later encoder finds anything to change.
	data, err := json.Marshal(native{nativeVersion, maker.api, parts})
	if err != nil {
		return nil
	}
	return &model.Native{Model: maker.ref(), Data: data}
}

// partsOf lays a reply out for a model: as it came if that model made it, and
// else as its text and then its calls.
func partsOf(reply *model.Message, reader target, withNative bool) []part {
	var stored native
	if !withNative || reply.Native == nil || reply.Native.Model != reader.ref() ||
		json.Unmarshal(reply.Native.Data, &stored) != nil || stored.Version != nativeVersion || stored.API != reader.api {
		stored.Parts = nil
	}
	parts := fillText(stored.Parts, reply.Text)
	calls := reply.Calls
	for i := range parts {
		if parts[i].Kind == partCall && len(calls) > 0 {
			parts[i].call, calls = calls[0], calls[1:]
		} else if parts[i].Kind == partCall {
			parts[i].Kind = ""
		}
	}
	for _, call := range calls {
		parts = append(parts, part{Kind: partCall, call: call})
	}
	parts = slices.DeleteFunc(parts, func(p part) bool {
		return p.Kind != partCall && (p.Kind != partText || isBlank(p.text)) && (p.Kind != partOpaque || !isObject(p.Opaque))
	})
	// No API takes reasoning that leads to nothing.
	for len(parts) > 0 && parts[len(parts)-1].Kind == partOpaque {
		parts = parts[:len(parts)-1]
	}
	return parts
}

// fillText shares text among the parts marked for it. Masking may have changed
// its length, so the last of them takes what is left.
func fillText(parts []part, text string) []part {
	last := -1
	for i := range parts {
		if parts[i].Kind == partText {
			cut := min(max(parts[i].Bytes, 0), len(text))
			for cut < len(text) && !utf8.RuneStart(text[cut]) {
				cut++
			}
			parts[i].text, text, last = text[:cut], text[cut:], i
		}
	}
	if last < 0 {
		return append(parts, part{Kind: partText, text: text})
	}
	parts[last].text += text
	return parts
}
