package config

import (
	"net/url"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/config/credential"
	"github.com/patchbay-mcp/patchbay/store/config/dialect"
	"github.com/patchbay-mcp/patchbay/store/config/variable"
)

// maxReceiver bounds the text that is repeated for each variable. Any host name fits.
const maxReceiver = 300

// Variables says which of the user's variables an entry would read, and where
// each would go. It shows no value.
func Variables(entry model.Entry, env model.Environment) []model.VariableUse {
	var uses []model.VariableUse
	seen := map[model.VariableUse]bool{}
	add := func(name, where string) {
		_, set := lookupEnv(env, name)
		if use := (model.VariableUse{Name: name, Where: where, Set: set}); !seen[use] {
			seen[use], uses = true, append(uses, use)
		}
	}
	shown := Redact(entry)
	host := safe.Clip(hostAsWritten(shown.URL), maxReceiver)
	receiver := "given to " + safe.Clip(shown.Command, maxReceiver)
	if entry.Command == "" {
		receiver = "given to the headersHelper"
	}
	dialect.EachString(entry, func(slot dialect.Slot, text string) {
		where := slot.String()
		switch {
		case slot.Key == dialect.KeyHelper:
			return
		case slot.Key == "url", slot.Kind == credential.Header:
			where += ", sent to " + host
		case slot.Key == "args", slot.Key == "env":
			where += ", " + receiver
		case strings.HasPrefix(slot.Key, "oauth."):
			where += ", used to sign in to " + host
		}
		for _, reference := range variable.References(text) {
			if _, ok := builtIn(model.Workspace{}, reference.Name); !ok && !reference.Input {
				add(reference.Name, where)
			}
		}
	})
	// These two keys name variables, and may do so through a reference.
	expanded, _, _ := substitute(entry, model.Workspace{Env: env})
	if entry.OAuth != nil && entry.OAuth.ClientSecretEnv != "" {
		name := shown.OAuth.ClientSecretEnv
		if _, set := lookupEnv(env, expanded.OAuth.ClientSecretEnv); set {
			name = expanded.OAuth.ClientSecretEnv
		}
		add(name, "OAuth client secret, sent to the authorization server that "+host+" names")
	}
	for _, pair := range slices.Sorted(slices.Values(env)) {
		if name, _, _ := strings.Cut(pair, "="); inherits(expanded.InheritEnv, name) && !passedOn(name) {
			add(name, "inheritEnv, "+receiver)
		}
	}
	return uses
}

// hostAsWritten returns the host of a URL, or the whole URL if variables make that uncertain.
func hostAsWritten(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	if parsed, err := url.Parse(scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]); err == nil && parsed.Host != "" && !strings.Contains(rest, "{") {
		return parsed.Host
	}
	return address
}
