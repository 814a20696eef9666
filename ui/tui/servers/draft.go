package servers

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// draft is a server as the editor's form holds it: an entry, spelt as a person types one.
type draft struct {
	Name    string      `json:"name,omitempty"`
	Target  string      `json:"target"`
	Scope   model.Scope `json:"scope,omitempty"`
	Env     []string    `json:"env,omitempty"`
	Headers []string    `json:"headers,omitempty"`
	// More is the rest of the entry.
	More *model.Entry `json:"more,omitempty"`
}

func draftOf(entry model.Entry) draft {
	d := draft{Target: entry.URL, Env: pairs(entry.Env, "="), Headers: pairs(entry.Headers, ": ")}
	if entry.Command != "" {
		d.Target = safe.Command(append([]string{entry.Command}, entry.Args...)...)
	}
	entry.Command, entry.Args, entry.URL, entry.Env, entry.Headers = "", nil, "", nil, nil
	if entry.Type == model.TransportStdio {
		entry.Type = ""
	}
	if rest, _ := json.Marshal(entry); string(rest) != "{}" {
		d.More = &entry
	}
	return d
}

func pairs(values map[string]string, separator string) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+separator+values[name])
	}
	return lines
}

// entry spells the draft as an entry. The one that it was tells a URL that is all variables from a command.
func (d draft) entry(was model.Entry) (model.Entry, error) {
	var entry model.Entry
	if d.More != nil {
		entry = *d.More
	}
	entry.Env = unpair(d.Env, "=", func(value string) string { return value })
	entry.Headers = unpair(d.Headers, ":", strings.TrimSpace)
	target := strings.TrimSpace(d.Target)
	words, err := schema.Split(target)
	switch remote := entry.Type != "" && entry.Type != model.TransportStdio; {
	case remote, target == was.URL && target != "", len(words) > 0 && strings.Contains(words[0], "://"):
		entry.URL = target
	case err != nil:
		return entry, fmt.Errorf("the command line cannot be read: %w", err)
	case len(words) == 0:
		return entry, errors.New("give the command that starts the server, or its URL")
	default:
		entry.Type, entry.Command, entry.Args = model.TransportStdio, words[0], words[1:]
	}
	return entry, nil
}

func unpair(lines []string, separator string, tidy func(string) string) map[string]string {
	if len(lines) == 0 {
		return nil
	}
	values := map[string]string{}
	for _, line := range lines {
		name, value, _ := strings.Cut(line, separator)
		values[strings.TrimSpace(name)] = tidy(value)
	}
	return values
}

// draftSchema describes a draft. A server keeps its name and scope once it is added.
func draftSchema(adding bool) json.RawMessage {
	all := schema.ParseMembers(json.RawMessage(draftProperties))
	required := `["name","target","scope"]`
	if !adding {
		all = slices.DeleteFunc(all, func(m schema.Member) bool { return m.Name == "name" || m.Name == "scope" })
		required = `["target"]`
	}
	return fmt.Appendf(nil, `{"type":"object","required":%s,"properties":%s}`, required, all.JSON())
}

const draftProperties = `{
"name": {"type": "string", "title": "Name"},
"target": {"type": "string", "title": "Command or URL",
	"description": "Such as npx -y some-server, or https://example.com/mcp"},
"scope": {"title": "Scope", "default": "local", "oneOf": [
	{"const": "local", "title": "local: you, here"},
	{"const": "user", "title": "user: you, everywhere"},
	{"const": "project", "title": "project: .mcp.json"}]},
"env": {"type": "array", "title": "Environment", "description": "NAME=value for a command; ${VAR} expands",
	"items": {"type": "string", "pattern": "^[^=]+="}},
"headers": {"type": "array", "title": "Headers", "description": "Name: value for a URL; ${VAR} expands",
	"items": {"type": "string", "pattern": "^[^:]+:"}},
"more": {"type": "object", "title": "More settings", "properties": {
	"type": {"enum": ["stdio", "http", "sse", "ws"], "description": "The transport. A URL with none tries http, then sse"},
	"cwd": {"type": "string", "description": "The folder in which the command starts"},
	"timeout": {"type": "integer", "minimum": 1, "description": "How long a call may be silent, in milliseconds"},
	"pinning": {"enum": ["warn", "strict", "off"], "default": "warn", "description": "What happens when its definitions change"},
	"trustHints": {"type": "boolean", "default": true, "description": "Whether its annotations can spare a question"},
	"alwaysLoad": {"type": "boolean", "default": false, "description": "Offer its tools directly, also under search"},
	"inheritEnv": {"type": "array", "items": {"type": "string"}, "description": "Variables to pass on, as names or globs"},
	"sandbox": {"type": "object", "description": "Confine the command, on Linux", "properties": {
		"read": {"type": "array", "items": {"type": "string"}},
		"write": {"type": "array", "items": {"type": "string"}},
		"network": {"type": "boolean", "default": false}}},
	"oauth": {"type": "object", "properties": {
		"clientId": {"type": "string"},
		"clientSecretEnv": {"type": "string", "description": "The variable that holds the secret"},
		"scopes": {"type": "array", "items": {"type": "string"}},
		"callbackPort": {"type": "integer", "minimum": 1, "maximum": 65535},
		"redirectUri": {"type": "string"},
		"authServerMetadataUrl": {"type": "string"},
		"clientMetadataUrl": {"type": "string"},
		"grant": {"enum": ["authorization_code", "client_credentials"]},
		"privateKeyFile": {"type": "string"}}},
	"headersHelper": {"type": "string", "description": "A command that prints headers as JSON"},
	"caFile": {"type": "string", "description": "A private certificate authority, as a PEM file"},
	"allowInsecure": {"type": "boolean", "default": false, "description": "Send credentials over plain http"},
	"protocolVersion": {"type": "string"},
	"disabled": {"type": "boolean", "default": false}}}
}`
