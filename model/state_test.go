package model

import (
	"slices"
	"testing"
)

func fold(events ...Event) *State {
	state := &State{}
	for _, event := range events {
		state.Apply(Record{Event: event})
	}
	return state
}

func transcript(state *State) (lines []string) {
	for _, item := range state.Transcript {
		lines = append(lines, string(item.Kind)+":"+item.Text)
	}
	return lines
}

func TestStreamedAndReplayedRepliesLookAlike(t *testing.T) {
	said := ModelSaid{Message: &Message{Reasoning: "hm", Text: "a b"}, Usage: Usage{Input: 5, Output: 2}}
	streamed := fold(ReasoningDelta{"hm"}, TextDelta{"a "}, TextDelta{"b"}, said)
	want := []string{"reasoning:hm", "reply:a b"}
	for _, state := range []*State{streamed, fold(said)} {
		if got := transcript(state); !slices.Equal(got, want) || state.Context != 7 || state.Transcript[1].Streaming {
			t.Errorf("got %q with context %d", got, state.Context)
		}
	}
}

func TestRetryVoidsThePartialReply(t *testing.T) {
	state := fold(UserSaid{Text: "q"}, TextDelta{"bro"}, Retrying{Attempt: 1, Of: 4, Delay: 500, Cause: "cut off"}, TextDelta{"whole"})
	want := []string{"user:q", "info:cut off; trying again in 500ms (1 of 4)", "reply:whole"}
	if got := transcript(state); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCallsByHandStayOutOfTheTranscript(t *testing.T) {
	state := fold(Call{ID: "a"}, Call{ID: "b", ByHand: true}, Progress{ID: "b", Progress: 1}, CallEnded{ID: "a", Status: CallDone}, Progress{ID: "a"})
	if len(state.Transcript) != 1 || state.Transcript[0].Call.Status != CallDone || state.Transcript[0].Call.Progress != nil {
		t.Errorf("transcript: %+v", state.Transcript)
	}
	if len(state.Active) != 1 || state.Active[0].Call.Progress.Progress != 1 {
		t.Errorf("active: %+v", state.Active)
	}
}

func TestServersStaySortedAndNoticesBounded(t *testing.T) {
	status := func(name string, state ServerState) Event {
		return ServerStatus{ServerID: ServerID{Name: name}, State: state}
	}
	state := fold(status("b", StateConnecting), status("c", StateFailed), status("a", StateFailed), status("b", StateConnected), status("c", StateRemoved))
	if len(state.Servers) != 2 || state.Servers[0].Name != "a" || state.Servers[1].State != StateConnected {
		t.Errorf("servers: %+v", state.Servers)
	}
	for range MaxNotices + 1 {
		state.Apply(Record{Event: Warning{}})
	}
	if len(state.Notices) != MaxNotices {
		t.Errorf("%d notices", len(state.Notices))
	}
}
