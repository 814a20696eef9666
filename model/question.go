package model

import "encoding/json"

// QuestionKind is what a question is about.
type QuestionKind string

// The kinds of question.
const (
	AskTrust      QuestionKind = "trust"      // may this project server start? See Question.Trust
	AskPermission QuestionKind = "permission" // may this call run? See Question.Permission
	AskForm       QuestionKind = "form"       // fill in Question.Schema
	AskURL        QuestionKind = "url"        // may Question.URL be opened? The host opens it
	AskURLDone    QuestionKind = "url_done"   // is the flow at Question.URL finished? Withdrawn if the server says so
	AskSignIn     QuestionKind = "sign_in"    // sign in at Question.URL, or paste the callback; withdrawn when it arrives
	AskSampling   QuestionKind = "sampling"   // may the model answer Question.Sampling?
	AskConfirm    QuestionKind = "confirm"    // may the pipeline go on?
)

// QuestionKinds lists every kind of question.
func QuestionKinds() []QuestionKind {
	return []QuestionKind{AskTrust, AskPermission, AskForm, AskURL, AskURLDone, AskSignIn, AskSampling, AskConfirm}
}

// Question waits for a person. The first answer wins, and every reader learns
// of it by [QuestionClosed].
type Question struct {
	ID      string       `json:"id"`
	Kind    QuestionKind `json:"kind"`
	Server  string       `json:"server,omitempty"`
	Call    string       `json:"call,omitempty"`
	Message string       `json:"message"`

	Trust      *Review         `json:"trust,omitempty"`
	Permission *Permission     `json:"permission,omitempty"`
	Schema     json.RawMessage `json:"schema,omitempty"`
	URL        string          `json:"url,omitempty"`
	Sampling   *Sampling       `json:"sampling,omitempty"`
}

// Permission is the subject of a permission question.
type Permission struct {
	Call Call `json:"call"`
	// Basis is why it asks.
	Basis string `json:"basis"`
	// Savable is false where a saved answer would have no effect, as under an ask rule.
	Savable bool `json:"savable"`
	// Drift is set if the tool changed since its server was pinned.
	Drift *Drift `json:"drift,omitempty"`
}

// Choice is the gist of an answer.
type Choice string

// The choices. Accept, decline and cancel fit every question.
const (
	ChoiceAccept       Choice = "accept"       // yes, this once
	ChoiceConversation Choice = "conversation" // permission: yes, for this conversation
	ChoiceAlways       Choice = "always"       // permission: yes, always in this project
	ChoiceSandboxed    Choice = "sandboxed"    // trust: yes, confined
	ChoiceDecline      Choice = "decline"      // no; a server is stored as rejected
	ChoiceCancel       Choice = "cancel"       // no decision; a server stays pending
)

// Agrees reports whether the choice is a form of yes.
func (c Choice) Agrees() bool {
	return c == ChoiceAccept || c == ChoiceConversation || c == ChoiceAlways || c == ChoiceSandboxed
}

// Answer is the command that answers a question.
type Answer struct {
	Question string
	Choice   Choice
	// Text is the reason for a refused permission, a typed sampling reply, or a pasted callback.
	Text string
	// Values fill in a form. The engine lays them over the defaults and validates them.
	Values json.RawMessage
	// AcceptDrift also accepts the change that a permission question showed.
	AcceptDrift bool
	// Opened says that the front end has opened a question's URL, so the host must not.
	Opened bool
	// Unasked is set by the engine when there was nobody to ask.
	Unasked bool
}
