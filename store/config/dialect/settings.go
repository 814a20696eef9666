// Package dialect reads settings in all the spellings that people have: those
// of other hosts, and keys in any letter case, with or without _ and -.
package dialect

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config/jsonc"
)

// Version is the newest format of a settings file.
const Version = 1

// The keys that edits write.
const (
	KeyVersion     = "version"
	KeyModel       = "model"
	KeyPermissions = "permissions"
	KeySaved       = "saved"
	KeyServers     = "mcpServers"
	KeyDisabled    = "disabledServers"
	KeyImported    = "importedServers"
)

// Settings collects all but the servers, from one file after another.
type Settings struct {
	Model     string
	Providers map[string]model.Provider // as written
	Mode      model.Mode
	Rules     []model.Rule
	Grants    []model.Grant
	Limits    model.Limits
	// Disabled names the project and session servers that are switched off.
	Disabled []string
}

// Read lays a user or local file over s. The notes name what it ignored. A value
// of the wrong kind is an error with its place, since to skip it might drop a deny rule.
func (s *Settings) Read(root jsonc.Node, scope model.Scope) (notes []string, err error) {
	known := s.fields(scope, &notes)
	err = readTop(root, func(name string, member jsonc.Node) error {
		if found, ok := known.find(name); ok {
			return found.read(member)
		}
		notes = append(notes, known.unknown("", name, member)...)
		return nil
	})
	return notes, err
}

// ReadServersOnly checks a file that may only declare servers. The notes name what it ignored.
func ReadServersOnly(root jsonc.Node) (notes []string, err error) {
	known := new(Settings).fields("", nil)
	err = readTop(root, func(name string, member jsonc.Node) error {
		if found, ok := known.find(name); ok && found.name != KeyVersion {
			notes = append(notes, fmt.Sprintf("%q is ignored, as this file can only declare servers; move it to your own settings.json", name))
		} else if !ok && name != "inputs" {
			notes = append(notes, known.unknown("", name, member)...)
		}
		return nil
	})
	return notes, err
}

// readTop passes on the top-level members that declare no server.
func readTop(root jsonc.Node, read func(name string, member jsonc.Node) error) error {
	err := each(func(name string, member jsonc.Node) error {
		switch path, list := serverList(name, member); {
		case isEntry(member):
		case path == nil:
			return read(name, member)
		case !list.IsObject() && !list.IsEmpty():
			return mismatch(list, `an object that gives each server a name, as in {"name": {"command": "…"}}`)
		}
		return nil
	})(root)
	if wrong, ok := errors.AsType[*fault](err); ok {
		return wrong.at.Errorf("%s", wrong)
	}
	return err
}

func (s *Settings) fields(scope model.Scope, notes *[]string) fields {
	return fields{
		key(KeyVersion, func(node jsonc.Node) error {
			if number(new(int), 1, Version)(node) != nil {
				return &fault{at: node, cause: fmt.Sprintf("must be %d, the format that this patchbay reads; a newer file needs a newer patchbay", Version)}
			}
			return nil
		}),
		key(KeyModel, text(&s.Model)),
		key("providers", each(func(name string, node jsonc.Node) error {
			var provider model.Provider
			err := providerFields(&provider).object(notes, "providers."+name+".")(node)
			if s.Providers == nil {
				s.Providers = map[string]model.Provider{}
			}
			s.Providers[name] = provider
			return err
		})),
		key(KeyPermissions, s.permissionFields(scope).object(notes, "permissions.")),
		key("limits", limitFields(&s.Limits).object(notes, "limits.")),
		key(KeyDisabled, list(&s.Disabled)),
		key(KeyImported, each(func(string, jsonc.Node) error { return nil })), // see Imported
		key(KeyServers, nil), // see Servers; it is here to be suggested
	}
}

// Imported finds the servers that were imported from a checkout. The second
// element of each path is the file that they came from.
func Imported(root jsonc.Node) []Server {
	var servers []Server
	path := Spelled(root, KeyImported)
	for file, list := range root.Get(path...).Members() {
		servers = append(servers, serversIn(list, []string{path[0], file})...)
	}
	return servers
}

func providerFields(p *model.Provider) fields {
	return fields{
		key("api", oneOf(&p.API, model.APIChat, model.APIResponses, model.APIMessages)),
		key("baseUrl", text(&p.BaseURL)),
		key("apiKeyEnv", text(&p.APIKeyEnv)),
		key("headers", table(&p.Headers)),
		key("caFile", text(&p.CAFile)),
		key("contextWindow", number(&p.ContextWindow, 1, math.MaxInt32)),
		key("images", flag(func(takes bool) { p.Images = &takes })),
	}
}

func limitFields(l *model.Limits) fields {
	return fields{
		key("startingServers", number(&l.StartingServers, 1, math.MaxInt32)),
		key("startWait", number(&l.StartWait, 0, math.MaxInt32)),
		key("callSilence", number(&l.CallSilence, 1, math.MaxInt32)),
		key("callTotal", number(&l.CallTotal, 1, math.MaxInt32)),
		key("inlineChars", number(&l.InlineChars, 1, math.MaxInt32)),
		key("directTools", number(&l.DirectTools, 0, math.MaxInt32)),
		key("directToolBytes", number(&l.DirectToolBytes, 0, math.MaxInt32)),
		key("maxTurns", number(&l.MaxTurns, 1, math.MaxInt32)),
	}
}

func (s *Settings) permissionFields(scope model.Scope) fields {
	rules := func(effect model.Effect) field {
		return key(string(effect), func(node jsonc.Node) error {
			var patterns []string
			err := list(&patterns)(node)
			for _, pattern := range patterns {
				s.Rules = append(s.Rules, model.Rule{Effect: effect, Pattern: strings.TrimSpace(pattern), Scope: scope})
			}
			return err
		})
	}
	return fields{
		key("mode", oneOf(&s.Mode, model.Modes()...), "defaultMode"),
		rules(model.EffectDeny), rules(model.EffectAsk), rules(model.EffectAllow),
		key(KeySaved, func(node jsonc.Node) error {
			var grants []model.Grant
			if json.Unmarshal(node.JSON(), &grants) != nil || slices.ContainsFunc(grants, func(g model.Grant) bool { return g.Server.Name == "" || g.Tool == "" }) {
				return &fault{at: node, cause: `must be a list of {"server": {"name", "scope", "source"}, "tool"}`}
			}
			s.Grants = append(s.Grants, grants...)
			return nil
		}),
	}
}
