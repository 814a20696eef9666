package dialect

import (
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/store/config/jsonc"
)

// Server is where a file declares a server.
type Server struct {
	Name string
	Path []string // to its entry, as the file spells it
	Node jsonc.Node
}

// Servers finds the entries of a file, under any of the usual keys or under none.
func Servers(root jsonc.Node) []Server {
	var servers []Server
	for name, member := range root.Members() {
		if isEntry(member) {
			servers = append(servers, Server{name, []string{name}, member})
		} else if path, list := serverList(name, member); path != nil {
			servers = append(servers, serversIn(list, path)...)
		}
	}
	return servers
}

// ServersPath returns the object in which more servers belong: the one that the file has, else the standard one.
func ServersPath(root jsonc.Node) []string {
	for name, member := range root.Members() {
		if path, _ := serverList(name, member); path != nil && !isEntry(member) {
			return path
		}
	}
	return []string{KeyServers}
}

func serversIn(list jsonc.Node, path []string) []Server {
	var servers []Server
	for name, member := range list.Members() {
		if _, isRemark := member.Scalar(); !isRemark || name == "" || !strings.ContainsAny(name[:1], "$/#_") {
			servers = append(servers, Server{name, slices.Concat(path, []string{name}), member})
		}
	}
	return servers
}

// serverList returns the object of servers that a top-level member is or holds. The path is nil if there is none.
func serverList(name string, member jsonc.Node) (path []string, list jsonc.Node) {
	if sameKey(name, "mcp") {
		for inner, list := range member.Members() {
			if sameKey(inner, "servers") && !isEntry(list) {
				return []string{name, inner}, list
			}
		}
	}
	if slices.ContainsFunc([]string{KeyServers, "servers", "mcp", "mcp.servers", "context_servers"}, func(key string) bool { return sameKey(key, name) }) {
		return []string{name}, member
	}
	return nil, member
}

// isEntry tells a server's entry from other objects, such as a list with a server called "url".
func isEntry(node jsonc.Node) bool {
	for name, member := range node.Members() {
		if !member.IsObject() && !member.IsNull() &&
			slices.ContainsFunc([]string{"command", "url", "serverUrl", "httpUrl"}, func(key string) bool { return sameKey(key, name) }) {
			return true
		}
	}
	return false
}

// Spelled returns a path of standard keys as the file spells it, as far as the file has it.
func Spelled(node jsonc.Node, keys ...string) []string {
	path := slices.Clone(keys)
	for i, key := range keys {
		for name := range node.Members() {
			if sameKey(name, key) {
				path[i] = name
			}
		}
		node = node.Get(path[i])
	}
	return path
}
