package permission

import (
	"slices"
	"strings"
	"unicode"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
)

// pattern is a rule's text, ready to match.
type pattern struct {
	text       string // as written
	normalized string
	// wholeServer is true for mcp__server, which stands for mcp__server__*.
	wholeServer bool
	// namesServer is true if the server's part has no wildcard.
	namesServer bool
	// literal is true where normalising would erase what tells names apart, or
	// make the server's part read as another server's.
	literal bool
}

func compile(text string) pattern {
	p := pattern{text: text, normalized: names.NormalizePattern(text)}
	p.literal = strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	if rest, ok := strings.CutPrefix(text, names.Start); ok {
		server, _, hasTool := strings.Cut(rest, names.Separator)
		p.namesServer = !strings.Contains(server, "*")
		p.wholeServer = p.namesServer && !hasTool
		p.literal = p.literal || p.namesServer && strings.Contains(names.Normalize(server)+"_", names.Separator)
	}
	return p
}

// spellings lists the names that a tool has or would have as collisions come
// and go, and then the prefixes of its server. Deny and ask rules match any of
// them, so no collision escapes one.
type spellings struct{ names, prefixes []string }

func spell(tool *model.Tool) spellings {
	s := spellings{names: []string{tool.Name}}
	if tool.Server != "" {
		prefix, _ := names.Prefix(tool.Name)
		s.prefixes = serverSpellings(tool.Server, prefix)
	}
	for _, prefix := range s.prefixes {
		s.names = append(s.names, names.ItemSpellings(tool.Server, prefix, tool.Tool)...)
	}
	return s
}

func serverSpellings(server, prefix string) []string {
	all := names.ServerSpellings(server)
	if slices.Contains(all, prefix) {
		return all
	}
	return append(all, prefix)
}

// reaches reports whether the pattern could mean a tool under any of its spellings.
func (p pattern) reaches(tool spellings) bool {
	return slices.Contains(tool.prefixes, p.normalized) ||
		slices.ContainsFunc(tool.names, func(name string) bool { return names.Match(p.normalized, name) })
}

// means reports whether the pattern means the tool beyond doubt. Allow rules
// match this way, so no collision gains one.
func (p pattern) means(tool *model.Tool) bool {
	prefix, _ := names.Prefix(tool.Name)
	original := names.Start + tool.Server
	if strings.Contains(tool.Server+"_", names.Separator) {
		original = prefix // written out, this name would read as another server's
	}
	public := tool.Name
	if !p.wholeServer {
		original += names.Separator + tool.Tool
	} else {
		public = prefix
	}
	plain := names.Normalize(original)
	switch {
	case p.literal:
		return names.Match(p.text, original)
	case names.Match(p.normalized, public):
		return true
	case tool.Clash:
		return p.text == original && original != plain
	}
	return names.Match(p.normalized, plain) && (!p.namesServer || !strings.Contains(names.Normalize(tool.Server)+"_", names.Separator))
}

// closes reports whether the pattern covers all of a server.
func (p pattern) closes(server model.ServerStatus) bool {
	for _, prefix := range serverSpellings(server.Name, server.Prefix) {
		if p.normalized == prefix || strings.HasSuffix(p.normalized, "*") && names.Match(p.normalized, prefix+names.Separator) {
			return true
		}
	}
	return false
}

// mayReach reports whether the pattern could match some tool of the server.
func (p pattern) mayReach(server model.ServerStatus) bool {
	fixed, _, _ := strings.Cut(p.normalized, "*")
	for _, prefix := range serverSpellings(server.Name, server.Prefix) {
		if prefix += names.Separator; strings.HasPrefix(fixed, prefix) || fixed != p.normalized && strings.HasPrefix(prefix, fixed) {
			return true
		}
	}
	return false
}
