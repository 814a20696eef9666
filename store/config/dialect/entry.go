package dialect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config/jsonc"
)

// ReadEntry reads a server's entry in any spelling. The notes name the keys that
// it ignored. With an error, the entry holds what could be read.
func ReadEntry(node jsonc.Node) (entry model.Entry, notes []string, err error) {
	if !node.IsObject() {
		return entry, nil, fmt.Errorf(`the entry must be an object with a "command" or a "url", not %s`, node.Describe())
	}
	known := entryFields(&entry, &notes)
	err = known.object(&notes, "")(node)
	for name, member := range node.Members() {
		// To go on without this key would be to run the server unconfined.
		if _, ok := known.find(name); !ok && known.nearest(name) == "sandbox" && err == nil {
			err = &fault{member, []string{name}, `is no key; did you mean "sandbox"?`}
		}
	}
	entry = Complete(entry)
	return entry, notes, cmp.Or(err, Check(entry))
}

// EntryKey returns the standard name of an entry's key, or "" for one that is not read.
func EntryKey(name string) string {
	known, _ := entryFields(new(model.Entry), nil).find(name)
	if known.name == "enabled" {
		return "disabled"
	}
	return known.name
}

func entryFields(e *model.Entry, notes *[]string) fields {
	return fields{
		key("type", transport(&e.Type), "transport", "transportType"),
		key("command", command(e, notes)),
		key("args", list(&e.Args)),
		key("env", table(&e.Env), "environment"),
		key("cwd", text(&e.Cwd)),
		key("url", text(&e.URL), "serverUrl", "httpUrl"),
		key("headers", table(&e.Headers), "httpHeaders"),
		key("headersHelper", text(&e.HeadersHelper)),
		key("oauth", func(node jsonc.Node) error {
			if _, isSwitch := node.Scalar(); isSwitch { // sign-in is always on offer
				return boolean(new(bool))(node)
			}
			e.OAuth = new(model.OAuth)
			return oauthFields(e.OAuth).object(notes, "oauth.")(node)
		}),
		key("timeout", number(&e.Timeout, 0, math.MaxInt32)),
		key("protocolVersion", text(&e.ProtocolVersion)),
		key("inheritEnv", list(&e.InheritEnv), "envVars"),
		key("caFile", text(&e.CAFile)),
		key("allowInsecure", boolean(&e.AllowInsecure)),
		key("trustHints", flag(func(trust bool) { e.TrustHints = &trust })),
		key("pinning", oneOf(&e.Pinning, model.PinningWarn, model.PinningStrict, model.PinningOff)),
		key("sandbox", func(node jsonc.Node) error {
			e.Sandbox = new(model.Sandbox)
			return sandboxFields(e.Sandbox).object(notes, "sandbox.")(node)
		}),
		key("alwaysLoad", boolean(&e.AlwaysLoad)),
		key("disabled", flag(func(off bool) { e.Disabled = e.Disabled || off })),
		key("enabled", flag(func(on bool) { e.Disabled = e.Disabled || !on })),
	}
}

func oauthFields(o *model.OAuth) fields {
	return fields{
		key("clientId", text(&o.ClientID)),
		key("clientSecretEnv", text(&o.ClientSecretEnv)),
		key("callbackPort", number(&o.CallbackPort, 0, math.MaxUint16)),
		key("redirectUri", text(&o.RedirectURI)),
		key("scopes", func(node jsonc.Node) error {
			if spaced, ok := node.Scalar(); ok {
				o.Scopes = append(o.Scopes, strings.Fields(spaced)...)
				return nil
			}
			return list(&o.Scopes)(node)
		}, "scope"),
		key("authServerMetadataUrl", text(&o.AuthServerMetadataURL)),
		key("clientMetadataUrl", text(&o.ClientMetadataURL)),
		key("grant", oneOf(&o.Grant, "authorization_code", "client_credentials")),
		key("privateKeyFile", text(&o.PrivateKeyFile)),
	}
}

func sandboxFields(s *model.Sandbox) fields {
	return fields{key("read", list(&s.Read)), key("write", list(&s.Write)), key("network", boolean(&s.Network))}
}

// command reads a program's name, a list that also holds its arguments, or Zed's {path, args, env}.
func command(e *model.Entry, notes *[]string) reader {
	return func(node jsonc.Node) error {
		switch {
		case node.IsObject():
			parts := fields{key("path", text(&e.Command)), key("args", list(&e.Args)), key("env", table(&e.Env))}
			return parts.object(notes, "command.")(node)
		case node.IsArray():
			var words []string
			err := list(&words)(node)
			if len(words) > 0 {
				e.Command, e.Args = words[0], slices.Concat(words[1:], e.Args)
			}
			return err
		}
		return text(&e.Command)(node)
	}
}

// transport keeps a name that it does not know, for [Check] to refuse.
func transport(into *model.Transport) reader {
	return func(node jsonc.Node) error {
		err := text(into)(node)
		*into = standardTransport(*into)
		return err
	}
}

func standardTransport(written model.Transport) model.Transport {
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(string(written))) {
	case "stdio", "local":
		return model.TransportStdio
	case "http", "streamablehttp", "remote":
		return model.TransportHTTP
	case "sse":
		return model.TransportSSE
	case "ws", "websocket":
		return model.TransportWebSocket
	}
	return written
}
