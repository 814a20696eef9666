package model

import (
	"encoding/json"
	"time"
)

// Direction is which way a frame went.
type Direction string

// The directions.
const (
	Sent     Direction = "out"
	Received Direction = "in"
)

// FrameKind classifies a frame.
type FrameKind string

// The kinds of frame.
const (
	FrameRequest      FrameKind = "request"
	FrameResponse     FrameKind = "response"
	FrameNotification FrameKind = "notification"
	FrameHTTP         FrameKind = "http"  // a status with no message, or a sign-in request
	FrameNoise        FrameKind = "noise" // output that does not parse
)

// Frame is one message as it crossed the wire, before any repair, with
// credentials masked. Frames live in a bounded ring outside [State].
type Frame struct {
	Seq       uint64    `json:"seq"`
	Time      time.Time `json:"time"`
	Server    string    `json:"server"`
	Direction Direction `json:"direction"`
	Kind      FrameKind `json:"kind"`
	// Method is, on a response, that of its request.
	Method string `json:"method,omitempty"`
	// Request is the Seq of the request that this frame answers, reports on or cancels.
	Request uint64 `json:"request,omitempty"`
	// Call is the id of the call that caused it; see [Origin].
	Call    string        `json:"call,omitempty"`
	Size    int           `json:"size"`
	Latency time.Duration `json:"latencyNs,omitempty"`
	Status  int           `json:"status,omitempty"` // HTTP
	Failed  bool          `json:"failed,omitempty"`
	Repairs []string      `json:"repairs,omitempty"`
	// Body is always JSON. Noise, and the start of a message that is Clipped, are a JSON string.
	Body    json.RawMessage `json:"body,omitempty"`
	Clipped bool            `json:"clipped,omitempty"`
}

// LogLine is one line of a server's bounded log.
type LogLine struct {
	Time time.Time `json:"time"`
	// Source is "stderr", "stdout", "patchbay", or the level of a log message.
	Source string `json:"source"`
	Text   string `json:"text"`
}
