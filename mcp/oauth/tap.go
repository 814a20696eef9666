package oauth

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/patchbay-mcp/patchbay/mcp/headers"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// tap carries every sign-in request. It checks the address, gives the masker
// the credentials that pass, and reports the exchange without them.
type tap struct {
	*Client
	home, abroad http.RoundTripper
}

func (t tap) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.checkEndpoint(request.URL.String()); err != nil {
		return headers.Refuse(request, err)
	}
	next := t.abroad
	if headers.SameOrigin(request.URL, t.server) {
		next = t.home
	}
	if proof, ok := strings.CutPrefix(request.Header.Get("Authorization"), "Basic "); ok {
		t.config.Masker.Add(proof)
	}
	start := time.Now()
	t.report(request, model.Frame{Direction: model.Sent}, bodyOf(request))
	response, err := next.RoundTrip(request)
	var body []byte
	if err == nil {
		body, err = buffer(response)
	}
	answer := model.Frame{Direction: model.Received, Latency: time.Since(start), Failed: true}
	if err != nil {
		answer.Body, _ = json.Marshal(t.quote(err.Error())) // a string always encodes
		t.report(request, answer, nil)
		return nil, err
	}
	answer.Status, answer.Failed = response.StatusCode, response.StatusCode >= http.StatusBadRequest
	t.report(request, answer, body)
	return response, nil
}

func bodyOf(request *http.Request) []byte {
	again := headers.Rewind(request)
	if again == nil || again.Body == nil {
		return nil
	}
	body, _ := io.ReadAll(again.Body) // it is in memory
	return body
}

// buffer reads an answer and leaves it to be read again. An event stream, which
// the server itself may answer a probe with, counts as empty.
func buffer(response *http.Response) (body []byte, err error) {
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind != "text/event-stream" {
		body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	}
	_ = response.Body.Close()
	if len(body) > maxAnswerBytes {
		return nil, fmt.Errorf("the answer is larger than %d MiB", maxAnswerBytes>>20)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return body, err
}

func (t tap) report(request *http.Request, frame model.Frame, body []byte) {
	if request.Method != http.MethodGet && len(body) > 0 {
		frame.Body = redact(body, t.config.Masker)
	} else if json.Valid(body) {
		frame.Body = body // published metadata
	}
	if t.config.Tap == nil {
		return
	}
	frame.Time, frame.Server, frame.Kind, frame.Size = time.Now(), t.name(), model.FrameHTTP, len(body)
	frame.Method = request.Method + " " + t.config.Masker.String(headers.Public(request.URL))
	frame.Body = t.config.Masker.JSON(frame.Body)
	t.config.Tap(frame)
}

// redact turns a JSON object or a form into JSON that shows only the fields
// known to be public. It gives the masker those known to be credentials.
func redact(body []byte, masker *safe.Masker) json.RawMessage {
	fields := fieldsOf(body)
	if len(fields) == 0 {
		return nil
	}
	for name, value := range fields {
		var credential string
		if isCredential(name) && json.Unmarshal(value, &credential) == nil {
			masker.Add(credential)
		}
		if !isPublic(name) {
			fields[name] = json.RawMessage(`"` + safe.Mask + `"`)
		}
	}
	shown, _ := json.Marshal(fields) // each value was decoded or encoded above
	return shown
}

func fieldsOf(body []byte) map[string]json.RawMessage {
	fields := map[string]json.RawMessage{}
	if json.Unmarshal(body, &fields) == nil {
		return fields
	}
	clear(fields)
	form, _ := url.ParseQuery(string(body)) // what does not parse is not shown
	for name := range form {
		if isPublic(name) || isCredential(name) || name == "code" {
			fields[name], _ = json.Marshal(form.Get(name)) // a string always encodes
		}
	}
	return fields
}

// isCredential leaves out "code", which in an answer is often the name of an error.
func isCredential(field string) bool {
	switch field {
	case "access_token", "refresh_token", "id_token", "registration_access_token", "client_secret", "client_assertion", "code_verifier":
		return true
	}
	return false
}

func isPublic(field string) bool {
	switch field {
	case "grant_type", "scope", "resource", "redirect_uri", "token_type", "expires_in", "client_id", "client_assertion_type",
		"error", "error_description", "error_uri", "jsonrpc", "id", "method",
		"client_name", "application_type", "redirect_uris", "grant_types", "response_types", "token_endpoint_auth_method",
		"client_id_issued_at", "client_secret_expires_at":
		return true
	}
	return false
}
