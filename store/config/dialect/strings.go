package dialect

import (
	"maps"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config/credential"
)

// Slot is where a string stands in an entry.
type Slot struct {
	Key string // such as "args", "env" or "oauth.clientId"
	credential.Place
}

// KeyHelper is the one string of an entry in which variables are not expanded.
const KeyHelper = "headersHelper"

// String names the slot for a message.
func (s Slot) String() string {
	switch s.Kind {
	case credential.Header:
		return "header " + s.Name
	case credential.Variable:
		return "env " + s.Name
	}
	return s.Key
}

// MapStrings returns a deep copy of e with change applied to each string that
// is not empty, in a fixed order. It leaves the names of headers and variables.
func MapStrings(e model.Entry, change func(Slot, string) string) model.Entry {
	one := func(key string, text *string) {
		if *text != "" {
			*text = change(Slot{Key: key}, *text)
		}
	}
	all := func(key string, texts *[]string) {
		*texts = slices.Clone(*texts)
		for i := range *texts {
			one(key, &(*texts)[i])
		}
	}
	named := func(key string, kind credential.Kind, texts *map[string]string) {
		*texts = maps.Clone(*texts)
		for _, name := range slices.Sorted(maps.Keys(*texts)) {
			(*texts)[name] = change(Slot{key, credential.Place{Kind: kind, Name: name}}, (*texts)[name])
		}
	}
	one("command", &e.Command)
	e.Args = slices.Clone(e.Args)
	previous := ""
	for i, arg := range e.Args {
		e.Args[i], previous = change(Slot{"args", credential.Place{Kind: credential.Argument, Name: previous}}, arg), arg
	}
	named("env", credential.Variable, &e.Env)
	one("cwd", &e.Cwd)
	one("url", &e.URL)
	named("headers", credential.Header, &e.Headers)
	one(KeyHelper, &e.HeadersHelper)
	one("protocolVersion", &e.ProtocolVersion)
	all("inheritEnv", &e.InheritEnv)
	one("caFile", &e.CAFile)
	if e.OAuth != nil {
		e.OAuth = new(*e.OAuth)
		one("oauth.clientId", &e.OAuth.ClientID)
		one("oauth.clientSecretEnv", &e.OAuth.ClientSecretEnv)
		one("oauth.redirectUri", &e.OAuth.RedirectURI)
		all("oauth.scopes", &e.OAuth.Scopes)
		one("oauth.authServerMetadataUrl", &e.OAuth.AuthServerMetadataURL)
		one("oauth.clientMetadataUrl", &e.OAuth.ClientMetadataURL)
		one("oauth.privateKeyFile", &e.OAuth.PrivateKeyFile)
	}
	if e.Sandbox != nil {
		e.Sandbox = new(*e.Sandbox)
		all("sandbox.read", &e.Sandbox.Read)
		all("sandbox.write", &e.Sandbox.Write)
	}
	return e
}

// EachString visits the strings that [MapStrings] would change.
func EachString(e model.Entry, visit func(Slot, string)) {
	MapStrings(e, func(slot Slot, text string) string {
		visit(slot, text)
		return text
	})
}
