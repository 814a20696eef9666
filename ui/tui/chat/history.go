package chat

import (
	"context"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// The history reads no more stored conversations than this, and no more bytes of them.
const historyConversations, historyBytes = 20, 16 << 20

// history holds what the user has sent: in this run and, once they go back that far, before it.
type history struct {
	stored Sessions
	loaded bool

	messages []string // each once, the latest first
	// shown counts how far back the composer shows it, and draft is what that displaced.
	shown int
	draft string
}

func (h *history) remember(text string) {
	if h.shown = 0; text != "" {
		h.messages = slices.Insert(slices.DeleteFunc(h.messages, func(old string) bool { return old == text }), 0, text)
	}
}

// step goes back by so many messages from the present text, if there is one there.
func (h *history) step(back int, present string) (text string, ok bool) {
	to := h.shown + back
	if to < 0 || to > len(h.messages) {
		return "", false
	}
	if h.shown == 0 {
		h.draft = present
	}
	if h.shown = to; to == 0 {
		return h.draft, true
	}
	return h.messages[to-1], true
}

// shows reports whether a text is the recalled message, unedited. The arrows then pass over its lines.
func (h *history) shows(text string) bool { return h.shown > 0 && h.messages[h.shown-1] == text }

func (h *history) wantsStored() bool { return !h.loaded && h.shown == len(h.messages) }

func (h *history) load(env *kit.Env, then func()) {
	h.loaded = true
	stored := h.stored
	kit.Async(env, func(context.Context) ([]string, error) { return storedMessages(stored) }, func(older []string, err error) {
		env.Fail(err)
		known := map[string]bool{"": true}
		all := slices.Concat(h.messages, older)
		h.messages = slices.DeleteFunc(all, func(text string) (again bool) {
			again, known[text] = known[text], true
			return again
		})
		then()
	})
}

// storedMessages returns the messages of the latest conversations, the latest first.
func storedMessages(stored Sessions) (messages []string, _ error) {
	infos, err := stored.List()
	room := int64(historyBytes)
	for _, info := range infos[:min(len(infos), historyConversations)] {
		if info.Bytes > room {
			continue
		}
		room -= info.Bytes
		records, _ := stored.Read(info.ID) // one that cannot be read gives no history, and says why when it is resumed
		for _, record := range slices.Backward(records) {
			if said, ok := record.Event.(model.UserSaid); ok {
				messages = append(messages, said.Text)
			}
		}
	}
	return messages, err
}
