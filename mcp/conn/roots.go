package conn

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// roots gives the workspace root as a file URI.
//
//nolint:staticcheck // roots are deprecated in the protocol, and servers still ask for them
func (c *Conn) roots() *mcp.ListRootsResult {
	root := c.config.Workspace.Root
	if root == "" {
		return &mcp.ListRootsResult{Roots: []*mcp.Root{}}
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(root), "/")}
	return &mcp.ListRootsResult{Roots: []*mcp.Root{{URI: uri.String(), Name: filepath.Base(root)}}}
}
