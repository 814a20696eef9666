package model

// Opened says that a conversation is now the open one. Its stored records
// follow, marked Replayed.
type Opened struct {
	ID string `json:"sessionId"`
}

// ModelChosen names the model in use.
type ModelChosen struct {
	ModelInfo
	// Problem says why it cannot be used, and what to do.
	Problem string `json:"problem,omitempty"`
}

// ModeChosen names the permission mode in use.
type ModeChosen struct {
	Mode Mode `json:"mode"`
}

// QueueChanged lists the turns that wait for the running one.
type QueueChanged struct {
	Queue []string `json:"queue"`
}

// TurnStarted begins a turn.
type TurnStarted struct{}

// Ending is how a turn ended.
type Ending string

// The endings.
const (
	EndDone      Ending = "done"
	EndCancelled Ending = "cancelled"
	EndLength    Ending = "length"    // the reply hit the model's output limit
	EndRefusal   Ending = "refusal"   // the model refused
	EndMaxTurns  Ending = "max_turns" // too many requests in one turn
	EndFailed    Ending = "failed"
)

// TurnEnded ends a turn. By then the journal is synced.
type TurnEnded struct {
	Ending Ending `json:"ending"`
	// Text is the model's last reply, or the text of a pipeline's last step.
	Text string `json:"text,omitempty"`
	// Error and Fault are set for every ending but [EndDone].
	Error string `json:"error,omitempty"`
	Fault Fault  `json:"fault,omitempty"`
	Usage Usage  `json:"usage"`
}

// Waiting lists the servers that a turn waits for. An empty list ends the wait.
type Waiting struct {
	Servers []string `json:"servers"`
}

// UserSaid adds the user's input to the conversation.
type UserSaid struct {
	// Text is what the user typed.
	Text string `json:"text"`
	// Attached names the resources, skills and files that came with it.
	Attached []string `json:"attached,omitempty"`
	// Messages are what the model gets.
	Messages []*Message `json:"messages"`
	// Stored is true if an attachment went to an artifact for the model to read.
	Stored bool `json:"stored,omitempty"`
}

// TextDelta is the next piece of the model's reply.
type TextDelta struct {
	Text string `json:"text"`
}

// ReasoningDelta is the next piece of the model's reasoning.
type ReasoningDelta struct {
	Text string `json:"text"`
}

// Retrying says that a model request failed and will be made again. The deltas
// of the failed attempt are void.
type Retrying struct {
	Attempt int          `json:"attempt"`
	Of      int          `json:"of"`
	Delay   Milliseconds `json:"delayMs"`
	Cause   string       `json:"cause"`
}

// ModelSaid adds a whole reply to the conversation. Unless it is replayed, its
// text and reasoning have already come as deltas.
type ModelSaid struct {
	Model   string   `json:"model"`
	Message *Message `json:"message"`
	Usage   Usage    `json:"usage"`
	// Refused takes the whole turn out of the model's history, or each later request would be refused too.
	Refused bool `json:"refused,omitempty"`
}

// Briefed records what the model was told of the servers: a new prefix, or a
// note appended to the history where the prefix must stay as it is.
type Briefed struct {
	Prefix *Prefix `json:"prefix,omitempty"`
	// Search is true if Prefix offers tools by search.
	Search bool `json:"search,omitempty"`
	// Only holds the patterns that Prefix was limited to, or is nil.
	Only []string `json:"only,omitzero"`
	// Project is a digest of the instructions and local skills that Prefix holds.
	Project string `json:"project,omitempty"`
	Note    string `json:"note,omitempty"`
	// Known maps each server to a digest of what the model now knows of it.
	Known map[string]string `json:"known,omitempty"`
}

// Compacted shortens the model's history. The transcript keeps everything.
type Compacted struct {
	// Elided replaces the text of results, by their place in the history.
	Elided map[int]string `json:"elided,omitempty"`
	// Summary then replaces the first Summarised messages.
	Summary    string `json:"summary,omitempty"`
	Summarised int    `json:"summarised,omitempty"`
	// DropNative discards reasoning that was bound to the old history.
	DropNative bool  `json:"dropNative,omitempty"`
	Usage      Usage `json:"usage"`
}

// QuestionClosed says that a question was answered or withdrawn.
type QuestionClosed struct {
	ID     string `json:"id"`
	Choice Choice `json:"choice"`
}

func (Opened) eventType() string         { return "session" }
func (ModelChosen) eventType() string    { return "model" }
func (ModeChosen) eventType() string     { return "mode" }
func (QueueChanged) eventType() string   { return "queue" }
func (TurnStarted) eventType() string    { return "turn_start" }
func (TurnEnded) eventType() string      { return "turn_end" }
func (Waiting) eventType() string        { return "waiting" }
func (UserSaid) eventType() string       { return "user" }
func (TextDelta) eventType() string      { return "text" }
func (ReasoningDelta) eventType() string { return "reasoning" }
func (Retrying) eventType() string       { return "retry" }
func (ModelSaid) eventType() string      { return "assistant" }
func (Briefed) eventType() string        { return "briefing" }
func (Compacted) eventType() string      { return "compacted" }
func (Question) eventType() string       { return "question" }
func (QuestionClosed) eventType() string { return "answer" }
