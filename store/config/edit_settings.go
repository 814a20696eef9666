package config

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config/dialect"
	"github.com/patchbay-mcp/patchbay/store/config/jsonc"
)

// AddRule stores a rule in user scope or, by default, in local scope.
func (s *Store) AddRule(rule model.Rule) error {
	path, err := s.ownFile(cmp.Or(rule.Scope, model.ScopeLocal))
	if err != nil {
		return err
	}
	if rule.Pattern = strings.TrimSpace(rule.Pattern); rule.Pattern == "" || !slices.Contains([]model.Effect{model.EffectDeny, model.EffectAsk, model.EffectAllow}, rule.Effect) {
		return model.FaultUsage.Errorf("a rule needs deny, ask or allow, and a pattern such as mcp__github__get_*")
	}
	return s.edit(path, func(document *jsonc.Document) error {
		addOnce(document, rulePath(document.Root(), rule.Effect), rule.Pattern, isText(rule.Pattern))
		return nil
	})
}

func rulePath(root jsonc.Node, effect model.Effect) []string {
	return dialect.Spelled(root, dialect.KeyPermissions, string(effect))
}

// RemoveRule takes a rule out of its scope.
func (s *Store) RemoveRule(rule model.Rule) error {
	scope := cmp.Or(rule.Scope, model.ScopeLocal)
	removed, err := s.removeItems([]string{dialect.KeyPermissions, string(rule.Effect)}, isText(rule.Pattern), scope)
	if err == nil && !removed {
		return model.FaultUsage.Errorf("%s scope has no %s rule %q", scope, rule.Effect, rule.Pattern)
	}
	return err
}

// AddGrant stores an "always in this project" answer in local scope.
func (s *Store) AddGrant(grant model.Grant) error {
	if grant.Server.Name == "" || grant.Tool == "" {
		return model.FaultUsage.Errorf("a saved answer needs a server and a tool")
	}
	return s.edit(localFile(s.Workspace), func(document *jsonc.Document) error {
		addOnce(document, dialect.Spelled(document.Root(), dialect.KeyPermissions, dialect.KeySaved), grant, isGrant(grant))
		return nil
	})
}

// RemoveGrant withdraws a saved answer. One that is not there is no error.
func (s *Store) RemoveGrant(grant model.Grant) error {
	_, err := s.removeItems([]string{dialect.KeyPermissions, dialect.KeySaved}, isGrant(grant), model.ScopeLocal, model.ScopeUser)
	return err
}

// SetModel stores the model for later runs: in local scope if that names one, else in user scope.
func (s *Store) SetModel(ref string) error {
	path := userFile(s.Workspace)
	if local, err := parseFile(localFile(s.Workspace), ReadText); err == nil && !local.Get(dialect.Spelled(local, dialect.KeyModel)...).IsNull() {
		path = localFile(s.Workspace)
	}
	return s.edit(path, func(document *jsonc.Document) error {
		document.Set(dialect.Spelled(document.Root(), dialect.KeyModel), ref)
		return nil
	})
}

func (s *Store) ownFile(scope model.Scope) (string, error) {
	switch scope {
	case model.ScopeUser:
		return userFile(s.Workspace), nil
	case model.ScopeLocal:
		return localFile(s.Workspace), nil
	}
	return "", model.FaultUsage.Errorf("this cannot be stored in scope %q; use local or user, or project for a server", scope)
}

func (s *Store) removeItems(keys []string, match func(jsonc.Node) bool, scopes ...model.Scope) (removed bool, err error) {
	for _, scope := range scopes {
		path, err := s.ownFile(scope)
		if err == nil {
			err = s.edit(path, func(document *jsonc.Document) error {
				removed = document.DeleteItems(dialect.Spelled(document.Root(), keys...), match) || removed
				return nil
			})
		}
		if err != nil {
			return removed, err
		}
	}
	return removed, nil
}

func addOnce(document *jsonc.Document, path []string, item any, same func(jsonc.Node) bool) {
	if !slices.ContainsFunc(document.Root().Get(path...).Items(), same) {
		document.Append(path, item)
	}
}

func isText(wanted string) func(jsonc.Node) bool {
	return func(node jsonc.Node) bool {
		text, ok := node.Scalar()
		return ok && strings.TrimSpace(text) == strings.TrimSpace(wanted)
	}
}

func isGrant(wanted model.Grant) func(jsonc.Node) bool {
	return func(node jsonc.Node) bool {
		var grant model.Grant
		return json.Unmarshal(node.JSON(), &grant) == nil && grant == wanted
	}
}
