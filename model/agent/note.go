package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

const (
	noteNames           = 20   // tool names listed for one change
	noteDefinitionBytes = 6000 // definitions given in full for one server
)

// changeNote tells the model what has changed since it was last briefed. Before is
// nil after a resume, when only the digests tell which servers differ.
func changeNote(told model.Briefed, digests map[string]string, before, now *view) string {
	var notes []string
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		switch digests[name] {
		case told.Known[name], knownConnecting:
		case knownSignIn:
			status, _ := now.catalog.Status(name)
			notes = append(notes, fmt.Sprintf("%s needs the user to sign in; %s starts that.", name, signInName(status)))
		default:
			old := &serverView{Offer: &model.Offer{}}
			if before != nil && before.server(name) != nil && before.server(name).digest() == told.Known[name] {
				old = before.server(name)
			}
			notes = append(notes, serverNote(old, now.server(name), told.Search))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(told.Known)) {
		if digests[name] == "" {
			notes = append(notes, name+" is not available.")
		}
	}
	if len(notes) == 0 {
		return ""
	}
	return "The MCP servers have changed. Use " + toolCall + " for any tool that is not in your list.\n" + strings.Join(notes, "\n")
}

func serverNote(old, now *serverView, searching bool) string {
	gone := map[string]*model.Tool{}
	for _, tool := range old.tools {
		gone[tool.Name] = tool
	}
	var fresh []*model.Tool
	var freshNames []string
	for _, tool := range now.tools {
		if was := gone[tool.Name]; was == nil || !sameDefinition(was, tool) {
			fresh, freshNames = append(fresh, tool), append(freshNames, tool.Name)
		}
		delete(gone, tool.Name)
	}
	note := fmt.Sprintf("%s has %d tools.", now.Server.Name, len(now.tools))
	if len(gone) > 0 {
		note += " Removed: " + some(slices.Sorted(maps.Keys(gone))) + "."
	}
	joins := searching && len(old.tools) == 0 // search tells the rest
	if len(fresh) > 0 && !joins {
		if text := definitions(fresh); len(text) <= noteDefinitionBytes {
			note += " New or changed:\n" + text
		} else {
			note += " New or changed: " + some(freshNames) + ". " + toolSearch + " gives their definitions."
		}
	}
	if now.open && now.HasResources && !old.HasResources {
		note += fmt.Sprintf("\nIt has resources: see %s {server} and %s {server, uri}.", toolListResources, toolReadResource)
	}
	if list := skillList(now.skills()); list != skillList(old.skills()) {
		note += "\nIts skills, for " + toolSkill + " {name}, are now:" + list
	}
	if now.Instructions != old.Instructions {
		note += guidanceSection(now, model.MaxServerInstructions)
	}
	return note
}

func some(names []string) string {
	if len(names) > noteNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:noteNames], ", "), len(names)-noteNames)
	}
	return strings.Join(names, ", ")
}

// definitions gives whole definitions, one JSON object a line.
func definitions(tools []*model.Tool) string { return jsonLines(specsOf(tools)) }

func jsonLines[T any](rows []T) string {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, row := range rows {
		_ = encoder.Encode(row) // plain data always encodes
	}
	return strings.TrimSuffix(lines.String(), "\n")
}
