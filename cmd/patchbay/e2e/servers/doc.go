// Package servers tests the built binary against real MCP servers, on every transport.
package servers
