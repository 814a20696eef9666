package main

import (
	"cmp"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/model"
)

const serverHelp = "SERVER is a configured name or a URL. Or leave it out, and end with -- COMMAND [ARG…].\n" +
	"A URL or a command is neither saved nor pinned."

// targetFlags describe a server that is given on the command line.
type targetFlags struct {
	transport    string
	env, headers []string
}

// target is the server that a command is about. Its name is empty for all servers.
type target struct {
	name  string
	place place
}

func (f *targetFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.transport, "transport", "t", "", "the `transport`: stdio, http, sse or ws")
	cmd.Flags().StringArrayVarP(&f.env, "env", "e", nil, "a variable for a command, as `K=V`")
	cmd.Flags().StringArrayVarP(&f.headers, "header", "H", nil, "a header for a URL, as `'K: V'`")
	completeWords(cmd, "transport", "stdio", "http", "sse", "ws")
}

// splitAtDash separates a command's own arguments from the program after "--".
func splitAtDash(cmd *cobra.Command, args []string) (own, program []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func isURL(text string) bool { return strings.Contains(text, "://") }

// resolve takes SERVER off the arguments, and returns the rest.
func (f *targetFlags) resolve(cmd *cobra.Command, args []string, required bool) (_ target, rest []string, _ error) {
	rest, program := splitAtDash(cmd, args)
	var name, address string
	switch {
	case len(program) > 0:
		name = strings.TrimSuffix(filepath.Base(program[0]), filepath.Ext(program[0]))
	case len(rest) == 0 && required:
		return target{}, nil, usage(cmd, "name a server")
	case len(rest) > 0 && isURL(rest[0]):
		address, rest = rest[0], rest[1:]
		if parsed, err := url.Parse(address); err == nil {
			name = parsed.Hostname()
		}
	case f.transport != "" || len(f.env)+len(f.headers) > 0:
		return target{}, nil, usage(cmd, "--transport, --env and --header go with a URL or a command, not with a configured server")
	case len(rest) == 0:
		return target{}, nil, nil
	default:
		return target{name: rest[0]}, rest[1:], nil
	}
	entry, err := f.entry(cmd, address, program)
	id := model.ServerID{Name: cmp.Or(name, "server"), Scope: model.ScopeSession, Source: "the command line"}
	return target{id.Name, place{servers: []model.Declaration{{ID: id, Entry: entry, Transient: true}}, only: true}}, rest, err
}

// entry describes a server at a URL, or else one that a program starts.
func (f *targetFlags) entry(cmd *cobra.Command, address string, program []string) (model.Entry, error) {
	entry := model.Entry{Type: model.Transport(f.transport), URL: address}
	switch entry.Type {
	case "", model.TransportStdio, model.TransportHTTP, model.TransportSSE, model.TransportWebSocket:
	default:
		return entry, usage(cmd, "--transport is stdio, http, sse or ws")
	}
	switch {
	case address != "" && (len(f.env) > 0 || entry.Type == model.TransportStdio):
		return entry, usage(cmd, "--env and --transport stdio go with a command, not with a URL")
	case address == "" && (len(f.headers) > 0 || cmp.Or(entry.Type, model.TransportStdio) != model.TransportStdio):
		return entry, usage(cmd, "--header and a remote --transport go with a URL, not with a command")
	case address == "":
		entry.Type, entry.Command, entry.Args = model.TransportStdio, program[0], program[1:]
	case strings.HasPrefix(strings.ToLower(address), "ws"):
		entry.Type = cmp.Or(entry.Type, model.TransportWebSocket)
	}
	var ok bool
	if entry.Env, ok = pairs(f.env, "="); !ok {
		return entry, usage(cmd, "--env takes K=V")
	}
	if entry.Headers, ok = pairs(f.headers, ":"); !ok {
		return entry, usage(cmd, "--header takes 'K: V'")
	}
	return entry, nil
}

// pairs reads words of a name and a value.
func pairs(words []string, separator string) (values map[string]string, ok bool) {
	for _, word := range words {
		name, value, isPair := strings.Cut(word, separator)
		if !isPair || name == "" {
			return nil, false
		}
		if values == nil {
			values = map[string]string{}
		}
		if separator == ":" {
			value = strings.TrimSpace(value)
		}
		values[strings.TrimSpace(name)] = value
	}
	return values, true
}
