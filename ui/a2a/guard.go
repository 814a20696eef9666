package a2a

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// guard admits a request only with the token, and with a body within the limit.
func (s *service) guard(next http.Handler) http.HandlerFunc {
	want := sha256.Sum256([]byte(s.config.Token))
	return func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(peerPatience))
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if got := sha256.Sum256([]byte(strings.TrimSpace(token))); !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Bearer realm="patchbay"`)
			refuse(w, http.StatusUnauthorized, "UNAUTHENTICATED", "send the server's token in the header Authorization: Bearer TOKEN")
			return
		}
		body, err := readBody(w, r, s.config.Limits.BodyBytes)
		if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
			refuse(w, http.StatusRequestEntityTooLarge, "RESOURCE_EXHAUSTED", fmt.Sprintf("the body is over the limit of %d bytes; send less", tooLarge.Limit))
			return
		} else if err != nil {
			refuse(w, http.StatusBadRequest, "INVALID_ARGUMENT", "the body could not be read: "+err.Error())
			return
		}
		_ = control.SetReadDeadline(time.Time{})
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(impatientWriter{w, control}, r)
	}
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	return io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
}

// errorBody is the error form of HTTP+JSON.
type errorBody struct {
	Error struct {
		Code    int             `json:"code"`
		Status  string          `json:"status"`
		Message string          `json:"message"`
		Details json.RawMessage `json:"details,omitempty"`
	} `json:"error"`
}

func (body errorBody) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(body.Error.Code)
	_ = json.NewEncoder(w).Encode(body)
}

// refuse answers before either binding has seen the request.
func refuse(w http.ResponseWriter, code int, status, message string) {
	var body errorBody
	body.Error.Code, body.Error.Status, body.Error.Message = code, status, message
	body.send(w)
}

// impatientWriter drops a caller that has stopped reading, whose stream would hold events for ever.
type impatientWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

func (w impatientWriter) Write(data []byte) (int, error) {
	_ = w.control.SetWriteDeadline(time.Now().Add(peerPatience))
	return w.ResponseWriter.Write(data)
}

func (w impatientWriter) Flush() { _ = w.control.Flush() }
