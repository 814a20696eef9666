// Package model is the vocabulary that every layer of patchbay shares.
//
// Front ends send a [Command] to the engine. The engine and the MCP host emit
// an [Event] for all that happens, and [State.Apply] folds events into what a
// front end shows. A [Question] is an event with an id; its [Answer] is a
// command. The engine reaches servers, models and the disk only through [Host],
// [Models] and [Sessions].
//
// Values that cross those interfaces are immutable once they are handed over.
package model
