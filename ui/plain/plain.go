// Package plain words events as plain text, for the front ends to share. All
// that it returns is inert.
package plain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// Progress words a report without its call, as in "7/10 port rules".
func Progress(p model.Progress) string {
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	text := number(p.Progress)
	if p.Total > 0 {
		text += "/" + number(p.Total)
	}
	return safe.Line(text + " " + p.Message)
}

// Subject names a tool by its server, as in "reviewer · review".
func Subject(server, tool string) string {
	if server == "" {
		return safe.Line(tool)
	}
	return safe.Line(server + " · " + tool)
}

// Arguments words what a prompt takes, as in "city=… [state=…]".
func Arguments(inputSchema json.RawMessage) string {
	var words []string
	for _, argument := range schema.Parse(inputSchema).Properties {
		if argument.Required {
			words = append(words, argument.Name+"=…")
		} else {
			words = append(words, "["+argument.Name+"=…]")
		}
	}
	return safe.Line(strings.Join(words, " "))
}

// Review describes a server for someone who must decide whether to trust it.
func Review(r model.Review) string {
	var text strings.Builder
	row := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%-10s %s\n", label, safe.Reveal(value))
		}
	}
	entry := r.Entry
	row("Server", fmt.Sprintf("%s (%s scope)", r.ID.Name, r.ID.Scope))
	row("File", r.ID.Source)
	if entry.Command != "" {
		row("Command", r.Target)
	} else {
		row("URL", r.Target)
	}
	row("Folder", entry.Cwd)
	row("Helper", entry.HeadersHelper)
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		row("Env", name+"="+entry.Env[name])
	}
	row("Inherits", strings.Join(entry.InheritEnv, " "))
	for _, name := range slices.Sorted(maps.Keys(entry.Headers)) {
		row("Header", name+": "+entry.Headers[name])
	}
	for _, use := range r.Variables {
		note := ""
		if !use.Set {
			note = " (not set)"
		}
		row("Variable", use.Name+note+" → "+use.Where)
	}
	// Whatever has no row of its own is shown too, so that no key can hide from review.
	entry.Type, entry.Command, entry.Args, entry.URL, entry.Cwd, entry.HeadersHelper = "", "", nil, "", "", ""
	entry.Env, entry.InheritEnv, entry.Headers = nil, nil, nil
	if rest, _ := json.Marshal(entry); string(rest) != "{}" {
		row("Options", string(rest))
	}
	if r.Diff != "" {
		text.WriteString("\nChanged since it was approved:\n" + Diff(r.Diff))
	}
	return text.String()
}

// Diff shows a diff line by line, with hidden characters made visible.
func Diff(diff string) string {
	var text strings.Builder
	for line := range strings.Lines(diff) {
		text.WriteString(safe.Reveal(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return text.String()
}

// Hints words the two annotations that bear on permission.
func Hints(h model.Hints) string {
	word := func(hint *bool) string {
		switch {
		case hint == nil:
			return "not given"
		case *hint:
			return "yes"
		}
		return "no"
	}
	return "read-only: " + word(h.ReadOnly) + ", destructive: " + word(h.Destructive)
}

// JSON indents a JSON text, keeping its order and digits.
func JSON(raw json.RawMessage) string {
	var indented bytes.Buffer
	if json.Indent(&indented, raw, "", "  ") != nil {
		return safe.Text(string(raw))
	}
	return string(safe.JSON(indented.Bytes()))
}
