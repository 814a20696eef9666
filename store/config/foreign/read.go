package foreign

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
	"github.com/patchbay-mcp/patchbay/store/config/dialect"
	"github.com/patchbay-mcp/patchbay/store/config/jsonc"
)

// Section is what a file holds for one project, or for all.
type Section struct {
	// Project is the folder that the file names for it; empty for the file's own top level.
	Project string
	Servers []Server
	// Rules have no scope yet.
	Rules []model.Rule
}

// Read translates a file's text. The error is a [*jsonc.Error].
func (f File) Read(text []byte) ([]Section, error) {
	if strings.EqualFold(filepath.Ext(f.Path), ".toml") {
		var err error
		if text, err = fromTOML(text); err != nil {
			return nil, err
		}
	}
	root, err := jsonc.Parse(text)
	if err != nil {
		return nil, err
	}
	sections := []Section{f.section(root)}
	if !f.Checkout && f.Host != Codex {
		for folder, settings := range root.Get("projects").Members() {
			section := f.section(settings)
			if section.Project = folder; filepath.IsAbs(folder) && len(section.Servers)+len(section.Rules) > 0 {
				sections = append(sections, section)
			}
		}
	}
	return sections, nil
}

func (f File) section(node jsonc.Node) Section {
	var section Section
	disabled := map[string]bool{}
	for _, name := range texts(node.Get("disabledMcpServers")) {
		disabled[name] = true
	}
	for _, found := range dialect.Servers(node) {
		// A host's settings hold other things with a "command", such as a status line.
		if bare := len(found.Path) == 1; bare && f.Host != Unknown && !strings.Contains(filepath.Base(f.Path), "mcp") {
			continue
		}
		server := f.translate(found)
		server.Entry.Disabled = server.Entry.Disabled || disabled[server.Name]
		section.Servers = append(section.Servers, server)
	}
	for _, effect := range []model.Effect{model.EffectDeny, model.EffectAsk, model.EffectAllow} {
		section.addRules(effect, node.Get(dialect.Spelled(node, dialect.KeyPermissions, string(effect))...))
	}
	section.addRules(model.EffectAllow, node.Get("allowedTools"))
	return section
}

// addRules takes the rules about MCP tools. The others are about that host's own tools.
func (s *Section) addRules(effect model.Effect, list jsonc.Node) {
	for _, pattern := range texts(list) {
		if strings.HasPrefix(pattern, names.Start) {
			s.Rules = append(s.Rules, model.Rule{Effect: effect, Pattern: pattern})
		}
	}
}

func texts(list jsonc.Node) []string {
	var all []string
	for _, item := range list.Items() {
		if text, ok := item.Scalar(); ok {
			all = append(all, text)
		}
	}
	return all
}

// fromTOML returns the servers of Codex's settings as JSON.
func fromTOML(text []byte) ([]byte, error) {
	var settings struct {
		Servers map[string]any `toml:"mcp_servers" json:"mcp_servers"`
	}
	err := toml.Unmarshal(text, &settings)
	if err == nil {
		if text, err = json.Marshal(settings); err == nil {
			return text, nil
		}
	}
	failure := &jsonc.Error{Line: 1, Column: 1, Cause: fmt.Sprint("this is not valid TOML: ", strings.TrimPrefix(err.Error(), "toml: "))}
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		failure.Line, failure.Column = placed.Position()
	}
	return nil, failure
}
