package config

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/store/config/dialect"
	"github.com/patchbay-mcp/patchbay/store/config/jsonc"
)

// PutServer stores an entry in user, local or project scope. Without replace,
// a name that the scope already has is an error. Where the entry holds a mask
// as [Redact] put it, the stored value stays. It approves nothing.
func (s *Store) PutServer(scope model.Scope, name string, entry model.Entry, replace bool) error {
	entry = dialect.Complete(entry)
	if err := checkName(name); err != nil {
		return model.FaultUsage.Errorf("%w", err)
	}
	return s.locked(func() error {
		id, err := s.idFor(scope, name)
		if err != nil {
			return err
		}
		path, err := s.fileOf(id)
		if err != nil {
			return err
		}
		return rewrite(path, func(document *jsonc.Document) error { return s.put(document, id, entry, replace) })
	})
}

// checkEntry refuses what could never start. A variable that is unset now may be set later.
func (s *Store) checkEntry(entry model.Entry) error {
	if _, err := readBack(entry); err != nil {
		return err
	}
	if slices.ContainsFunc(Variables(entry, s.Workspace.Env), func(use model.VariableUse) bool { return !use.Set }) {
		return nil
	}
	_, err := expand(model.Declaration{Entry: entry}, s.Workspace)
	return err
}

// readBack returns an entry as JSON, and the error that reading it from a file would give.
func readBack(entry model.Entry) (jsonc.Node, error) {
	document, _ := jsonc.Edit(nil) // an empty text always parses
	document.Set([]string{"entry"}, entry)
	node := document.Root().Get("entry")
	_, _, err := dialect.ReadEntry(node)
	return node, err
}

func (s *Store) put(document *jsonc.Document, id model.ServerID, entry model.Entry, replace bool) error {
	present := entriesOf(document.Root(), id)
	if len(present) > 0 && !replace {
		return model.FaultUsage.Errorf("server %q already exists in %s scope; remove it first, or choose another name", id.Name, id.Scope)
	}
	var stored model.Entry
	if len(present) > 0 {
		stored, _, _ = dialect.ReadEntry(present[len(present)-1].Node)
	}
	// A mask stands for what the file already holds, so only new literals are refused.
	if isShared(id.Source) {
		if err := refuseLiterals(id.Name, entry); err != nil {
			return err
		}
	}
	entry, err := unredact(entry, stored)
	if err != nil {
		return err
	}
	if err := s.checkEntry(entry); err != nil {
		return model.FaultUsage.Errorf("server %q is not stored: %w", id.Name, err)
	}
	if len(present) == 0 {
		document.Set(append(dialect.ServersPath(document.Root()), id.Name), entry)
		return nil
	}
	update(document, present[len(present)-1], entry)
	return nil
}

// update touches only the keys that differ, and keeps those that are meant for other hosts.
func update(document *jsonc.Document, old dialect.Server, entry model.Entry) {
	if !old.Node.IsObject() {
		document.Set(old.Path, entry)
		return
	}
	if old.Node.Get("type").IsNull() && entry.Type == model.TransportStdio {
		entry.Type = "" // the command implies it
	}
	wanted, _ := readBack(entry)
	for name, member := range wanted.Members() {
		document.Set(slices.Concat(old.Path, []string{name}), json.RawMessage(member.JSON()))
	}
	for name := range old.Node.Members() {
		if dialect.EntryKey(name) != "" && wanted.Get(name).IsNull() {
			document.Delete(slices.Concat(old.Path, []string{name}))
		}
	}
}

// RemoveServer takes an entry out of the file that declares it.
func (s *Store) RemoveServer(id model.ServerID) error {
	return s.editEntries(id, func(document *jsonc.Document, server dialect.Server) { document.Delete(server.Path) })
}

// SetDisabled switches a server off or on. For a project or session server that
// is kept in local scope, as their files are not the user's to change.
func (s *Store) SetDisabled(id model.ServerID, disabled bool) error {
	if isOwn(id.Scope) || isImported(id) {
		err := s.editEntries(id, func(document *jsonc.Document, server dialect.Server) {
			for name := range server.Node.Members() {
				if dialect.EntryKey(name) == "disabled" && (name != "disabled" || !disabled) {
					document.Delete(slices.Concat(server.Path, []string{name}))
				}
			}
			if disabled {
				document.Set(slices.Concat(server.Path, []string{"disabled"}), true)
			}
		})
		if err != nil || disabled || isOwn(id.Scope) {
			return err
		}
	}
	if disabled {
		return s.edit(localFile(s.Workspace), func(document *jsonc.Document) error {
			addOnce(document, dialect.Spelled(document.Root(), dialect.KeyDisabled), id.Name, isText(id.Name))
			return nil
		})
	}
	if _, err := s.removeItems([]string{dialect.KeyDisabled}, isText(id.Name), model.ScopeLocal, model.ScopeUser); err != nil {
		return err
	}
	if settings, err := s.Load(); err == nil && slices.ContainsFunc(settings.Servers, func(d model.Declaration) bool { return d.ID == id && d.Entry.Disabled }) {
		return model.FaultUsage.Errorf(`server %q is disabled by %s itself; remove "disabled" from its entry there`, id.Name, id.Source)
	}
	return nil
}

func (s *Store) editEntries(id model.ServerID, change func(*jsonc.Document, dialect.Server)) error {
	path, err := s.fileOf(id)
	if err != nil {
		return err
	}
	return s.edit(path, func(document *jsonc.Document) error {
		present := entriesOf(document.Root(), id)
		if len(present) == 0 {
			return model.FaultUsage.Errorf("%s declares no server %q; see patchbay mcp list", path, id.Name)
		}
		for _, server := range present {
			change(document, server)
		}
		return nil
	})
}

// isImported reports whether a project server was copied from another host's file in the checkout.
func isImported(id model.ServerID) bool {
	return id.Scope == model.ScopeProject && !isShared(id.Source)
}

func entriesOf(root jsonc.Node, id model.ServerID) []dialect.Server {
	if isImported(id) {
		return slices.DeleteFunc(dialect.Imported(root), func(s dialect.Server) bool { return s.Name != id.Name || s.Path[1] != id.Source })
	}
	return slices.DeleteFunc(dialect.Servers(root), func(s dialect.Server) bool { return s.Name != id.Name })
}

// idFor finds which file of a scope has a name, or would get it.
func (s *Store) idFor(scope model.Scope, name string) (model.ServerID, error) {
	id := model.ServerID{Name: name, Scope: scope}
	if scope != model.ScopeProject {
		var err error
		id.Source, err = s.ownFile(scope)
		return id, err
	}
	settings, err := (&Store{Workspace: s.Workspace}).Load()
	if err != nil {
		return id, err
	}
	id.Source = filepath.Join(s.Workspace.Root, projectFileName)
	for _, server := range settings.Servers {
		if server.ID.Name == name && server.ID.Scope == scope {
			id = server.ID
		}
	}
	return id, nil
}

// fileOf returns the file that stores a server's entry.
func (s *Store) fileOf(id model.ServerID) (string, error) {
	switch {
	case id.Scope == model.ScopeSession:
		return "", model.FaultUsage.Errorf("server %q comes from %s and is not stored in settings; change it there", id.Name, id.Source)
	case isImported(id):
		return localFile(s.Workspace), nil
	case id.Scope != model.ScopeProject:
		return s.ownFile(id.Scope)
	case !slices.Contains(folders(s.Workspace), filepath.Dir(id.Source)):
		return "", model.FaultUsage.Errorf("%s is not a file of this workspace; run the command in its folder", id.Source)
	}
	return id.Source, nil
}
