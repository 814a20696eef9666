package transport

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"unicode"
)

const (
	nameHeader     = "Mcp-Name"
	headerMismatch = "-32020"
)

// encodeName spells a name or a URI for a header, in Base64 unless it is plain ASCII.
func encodeName(name string) string {
	const prefix, suffix = "=?base64?", "?="
	plain := !strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' }) && name == strings.TrimSpace(name)
	if plain && (!strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, suffix)) {
		return name
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(name)) + suffix
}

// deliver posts a message with its Mcp-Name encoded as the specification
// demands. The SDK does not encode it, and its servers do not decode it, so a
// server that refuses the header gets the name once more as it is.
func (s *streamable) deliver(request *http.Request, message []byte) (*http.Response, error) {
	name := request.Header.Get(nameHeader)
	encoded := encodeName(name)
	request.Body = io.NopCloser(bytes.NewReader(message))
	if encoded == name {
		return do(s.Client, request)
	}
	first := request.Clone(request.Context())
	first.Header.Set(nameHeader, encoded)
	response, err := do(s.Client, first)
	if err != nil || response.StatusCode != http.StatusBadRequest {
		return response, err
	}
	refusal := readRefusal(response)
	if !bytes.Contains(refusal, []byte(headerMismatch)) || strings.ContainsFunc(name, unicode.IsControl) {
		response.Body = io.NopCloser(bytes.NewReader(refusal))
		return response, nil
	}
	s.Peer.Refused(request.Context(), response.StatusCode, refusal)
	s.Tap.Note("the server refused an " + nameHeader + " in Base64; sending it as it is")
	request.Body = io.NopCloser(bytes.NewReader(message))
	return do(s.Client, request)
}
