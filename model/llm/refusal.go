package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchbay-mcp/patchbay/model/schema"
)

const maxRefusalBytes = 64 << 10

// refusal is an error that an endpoint sent: with a status, or inside a stream.
type refusal struct {
	status  int // zero in a stream, unless the error names one
	message string
	// text is all that the endpoint sent, in lower case. Servers put their codes in too many places to read them by name.
	text       string
	retryAfter *time.Duration
	// final is true if the endpoint said that a retry is of no use.
	final bool
}

func refusalOf(err error) *refusal {
	r, _ := errors.AsType[*refusal](err)
	return r
}

func (r *refusal) Error() string {
	if r.status == 0 {
		return r.message
	}
	status := strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status)))
	if r.message == "" {
		return status
	}
	return status + ": " + r.message
}

// readRefusal reads and closes the body of a response with an error status.
func readRefusal(response *http.Response) *refusal {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status is enough
	_ = response.Body.Close()
	r := parseRefusal(body)
	if strings.Contains(response.Header.Get("Content-Type"), "html") {
		r.message, r.text = "", ""
	}
	r.status, r.retryAfter, r.final = response.StatusCode, retryAfter(response.Header), response.Header.Get("X-Should-Retry") == "false"
	return r
}

// parseRefusal finds the message in an error, whichever envelope it has.
func parseRefusal(body []byte) *refusal {
	body = bytes.TrimSpace(body)
	r := &refusal{message: string(body), text: strings.ToLower(string(body))}
	var listed []json.RawMessage
	if json.Unmarshal(body, &listed) == nil && len(listed) > 0 {
		body = listed[0]
	}
	members := schema.ParseMembers(body)
	if inner := schema.ParseMembers(members.Get("error")); inner != nil {
		members = inner
	}
	for _, name := range []string{"detail", "error", "message"} {
		r.message = cmp.Or(schema.Plain(members.Get(name)), r.message)
	}
	if code, err := strconv.Atoi(string(members.Get("code"))); err == nil && code >= 400 && code < 600 {
		r.status = code
	}
	return r
}

func retryAfter(header http.Header) *time.Duration {
	const longest = float64(1000 * time.Hour)
	for _, form := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if count, err := strconv.ParseFloat(header.Get(form.name), 64); err == nil && count >= 0 {
			return new(time.Duration(min(count*float64(form.unit), longest)))
		}
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return new(max(time.Until(date), 0))
	}
	return nil
}

func (r *refusal) mentions(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(r.text, phrase) })
}

func (r *refusal) isContextFull() bool {
	return r.status == http.StatusRequestEntityTooLarge || r.status != http.StatusTooManyRequests && r.mentions(
		"context_length_exceeded", "prompt_too_long", "prompt is too long", "input is too long", "context length", "context window",
		"context size", "context limit", "input token count", "range of input length", "reduce the length of the messages")
}

func (r *refusal) isOutOfCredit() bool {
	return r.status == http.StatusPaymentRequired || r.mentions("insufficient_quota", "spend_limit_reached", "credit balance")
}

// blamesRequest reports whether the same request would be refused again.
func (r *refusal) blamesRequest() bool {
	switch r.status {
	case 0:
		return r.mentions("invalid_request", "invalid_prompt", "invalid_image", "authentication_error", "permission_error", "not_found_error")
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return false
	}
	return r.status < http.StatusInternalServerError || r.status == http.StatusNotImplemented
}

func (r *refusal) asksTooLongAWait() bool {
	return r.retryAfter != nil && *r.retryAfter > maxRetryAfter
}
