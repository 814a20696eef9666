package permission

import (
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
}

func compile(text string) pattern {
	p := pattern{text: text, normalized: names.NormalizePattern(text)}
	if rest, ok := strings.CutPrefix(text, names.Start); ok {
		server, _, hasTool := strings.Cut(rest, names.Separator)
		p.namesServer = !strings.Contains(server, "*")
		p.wholeServer = p.namesServer && !hasTool
	}
	return p
}

// reaches reports whether the pattern could mean the tool under any of its
// spellings. Deny and ask rules match this way, so no collision escapes them.
func (p pattern) reaches(tool *model.Tool) bool {
	plainPrefix := names.Start + names.Normalize(tool.Server)
	prefix, _ := names.Prefix(tool.Name)
	plainTool := names.Separator + names.Normalize(tool.Tool)
	if tool.Server == "" {
		return names.Match(p.normalized, tool.Name)
	}
	return p.normalized == prefix || p.normalized == plainPrefix ||
		names.Match(p.normalized, tool.Name) ||
		names.Match(p.normalized, plainPrefix+plainTool) ||
		names.Match(p.normalized, prefix+plainTool)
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
	case strings.ContainsFunc(p.text, func(r rune) bool { return r > unicode.MaxASCII }):
		return names.Match(p.text, original) // normalising would erase what tells such names apart
	case names.Match(p.normalized, public):
		return true
	case tool.Clash:
		return p.text == original && original != plain
	}
	return names.Match(p.normalized, plain) && (!p.namesServer || !strings.Contains(names.Normalize(tool.Server)+"_", names.Separator))
}

// closes reports whether the pattern covers all of a server.
func (p pattern) closes(server model.ServerStatus) bool {
	for _, prefix := range []string{server.Prefix, names.Start + names.Normalize(server.Name)} {
		if p.normalized == prefix || strings.HasSuffix(p.normalized, "*") && names.Match(p.normalized, prefix+names.Separator) {
			return true
		}
	}
	return false
}

// mayReach reports whether the pattern could match some tool of the server.
func (p pattern) mayReach(server model.ServerStatus) bool {
	fixed, _, _ := strings.Cut(p.normalized, "*")
	for _, prefix := range []string{server.Prefix, names.Start + names.Normalize(server.Name)} {
		if prefix += names.Separator; strings.HasPrefix(fixed, prefix) || fixed != p.normalized && strings.HasPrefix(prefix, fixed) {
			return true
		}
	}
	return false
}
