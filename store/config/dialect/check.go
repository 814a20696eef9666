package dialect

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

// Complete gives an entry the type that its command or URL implies, so that an
// entry is the same whether or not that is written.
func Complete(e model.Entry) model.Entry {
	e.Type = standardTransport(e.Type)
	e.Command, e.URL = strings.TrimSpace(e.Command), strings.TrimSpace(e.URL)
	switch scheme, _, _ := strings.Cut(strings.ToLower(e.URL), "://"); {
	case e.Type != "":
	case e.Command != "":
		e.Type = model.TransportStdio
	case scheme == "ws", scheme == "wss":
		e.Type = model.TransportWebSocket
	}
	return e
}

// Check says why a [Complete] entry cannot be used, as written or expanded. It quotes no value.
func Check(e model.Entry) error {
	if err := checkType(e.Type); err != nil {
		return err
	}
	authenticates := len(e.Headers) > 0 || e.HeadersHelper != "" || e.OAuth != nil
	switch stdio := e.Type == model.TransportStdio; {
	case e.Command == "" && e.URL == "":
		return errors.New(`it has neither a "command" nor a "url"; add one`)
	case e.Command != "" && e.URL != "":
		return errors.New(`it has both a "command" and a "url"; remove one`)
	case stdio && e.Command == "":
		return errors.New(`type "stdio" needs a "command"; for a URL, use type "http"`)
	case !stdio && e.URL == "":
		return fmt.Errorf(`type %q needs a "url"; for a command, use type "stdio"`, e.Type)
	case stdio && authenticates:
		return errors.New(`"headers", "headersHelper" and "oauth" are for a URL; give a command its credentials in "env"`)
	case e.Type == model.TransportWebSocket && authenticates:
		return errors.New(`a WebSocket entry is a URL only and would not send "headers", "headersHelper" or "oauth"; remove them, or use the server's HTTP endpoint`)
	case !stdio && e.Sandbox != nil:
		return errors.New(`"sandbox" confines a command and cannot confine a remote server; remove it`)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return errors.New(`a name in "env" is empty or holds "="; write each as "NAME": "value"`)
		}
	}
	return CheckHeaders(e.Headers)
}

func checkType(name model.Transport) error {
	switch lower := strings.ToLower(string(name)); {
	case slices.Contains([]model.Transport{"", model.TransportStdio, model.TransportHTTP, model.TransportSSE, model.TransportWebSocket}, name):
		return nil
	case lower == "sdk":
		return errors.New(`type "sdk" is a server inside another host's process, which patchbay cannot reach; run it over stdio or http`)
	case strings.HasSuffix(lower, "-ide"), lower == "ide", lower == "claudeai-proxy":
		return fmt.Errorf("type %q is private to an IDE or another host and is not supported; use stdio, http, sse or ws", name)
	}
	return fmt.Errorf("type %q is unknown; use stdio, http, sse or ws", safe.Clip(string(name), 40))
}

// CheckHeaders refuses names that HTTP does not allow, and values that would break out of their line.
func CheckHeaders(headers map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }) {
			return errors.New(`a name in "headers" is empty or holds a space, a line break or a separator; write each as "Name": "value"`)
		}
		if strings.ContainsFunc(headers[name], func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
			return fmt.Errorf("header %s holds a line break or another control character, which is unsafe; remove it from the value or its variable", name)
		}
	}
	return nil
}
