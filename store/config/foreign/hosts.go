// Package foreign reads the servers and permission rules of other MCP hosts,
// and translates them. It writes nothing.
package foreign

import (
	"path/filepath"
	"strings"
)

// Host is another MCP host, by the name that people know.
type Host string

// The hosts whose settings are searched.
const (
	ClaudeCode    Host = "Claude Code"
	ClaudeDesktop Host = "Claude Desktop"
	Cursor        Host = "Cursor"
	VSCode        Host = "VS Code"
	Codex         Host = "Codex"
	Gemini        Host = "Gemini CLI"
	Opencode      Host = "opencode"
	Windsurf      Host = "Windsurf"
	Zed           Host = "Zed"
	// Unknown is the host of a file whose name gives none away.
	Unknown Host = "file"
)

// File is a settings file of another host.
type File struct {
	Host Host
	Path string
	// Checkout is true for a file that came with a project, which somebody else may have written.
	Checkout bool
}

// UserFiles lists where the hosts keep the user's own settings, given the home
// folder and the system's configuration folder.
func UserFiles(home, configDir string) []File {
	var files []File
	for _, file := range []struct {
		host         Host
		folder, path string
	}{
		{ClaudeCode, home, ".claude.json"},
		{ClaudeCode, home, ".claude/settings.json"},
		{ClaudeDesktop, configDir, "Claude/claude_desktop_config.json"},
		{Cursor, home, ".cursor/mcp.json"},
		{VSCode, configDir, "Code/User/mcp.json"},
		{Codex, home, ".codex/config.toml"},
		{Gemini, home, ".gemini/settings.json"},
		{Opencode, home, ".config/opencode/opencode.json"},
		{Opencode, home, ".config/opencode/opencode.jsonc"},
		{Windsurf, home, ".codeium/windsurf/mcp_config.json"},
		{Zed, home, ".config/zed/settings.json"},
	} {
		if file.folder != "" {
			files = append(files, File{Host: file.host, Path: filepath.Join(file.folder, file.path)})
		}
	}
	return files
}

// CheckoutFiles lists where the hosts keep a project's settings.
func CheckoutFiles(folder string) []File {
	files := []File{
		{Host: ClaudeCode, Path: ".mcp.json"},
		{Host: ClaudeCode, Path: ".claude/settings.json"},
		{Host: ClaudeCode, Path: ".claude/settings.local.json"},
		{Host: Cursor, Path: ".cursor/mcp.json"},
		{Host: VSCode, Path: ".vscode/mcp.json"},
		{Host: Codex, Path: ".codex/config.toml"},
		{Host: Gemini, Path: ".gemini/settings.json"},
		{Host: Opencode, Path: "opencode.json"},
		{Host: Opencode, Path: "opencode.jsonc"},
		{Host: Zed, Path: ".zed/settings.json"},
	}
	for i, file := range files {
		files[i] = File{file.Host, filepath.Join(folder, file.Path), true}
	}
	return files
}

// Recognize tells from its name whose file an absolute path is, and whether a project's.
func Recognize(path string) File {
	top := string(filepath.Separator)
	for _, known := range append(CheckoutFiles(top), UserFiles(top, top)...) {
		if strings.HasSuffix(path, known.Path) {
			return File{known.Host, path, known.Checkout}
		}
	}
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return File{Host: Codex, Path: path}
	}
	return File{Host: Unknown, Path: path}
}
