package catalog

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// commandLine writes the `patchbay mcp` command that makes the same request, for a POSIX shell.
func commandLine(server model.Declaration, it *item, arguments json.RawMessage, unchecked bool) string {
	verb, name := "read", it.name
	switch it.kind {
	case model.RequestTool:
		verb = "call"
	case model.RequestPrompt:
		verb = "prompt"
	case model.RequestSkill:
		verb, name = "skill", it.label
	}
	if verb != "read" && !plainWord(name) {
		name = strings.TrimLeft(it.use, "/$") // the public name
	}
	before, after := serverWords(server)
	words := slices.Concat([]string{"patchbay", "mcp", verb}, before, []string{name}, argumentWords(it.schema, arguments))
	if unchecked && verb == "call" {
		words = append(words, "--no-validate")
	}
	return safe.Command(append(words, after...)...)
}

// plainWord reports whether a word shows as it is when pasted, and cannot be taken for a flag.
func plainWord(word string) bool { return safe.Reveal(word) == word && !strings.HasPrefix(word, "-") }

// argumentWords gives key=value words if they read back as the same arguments, and else one JSON object.
func argumentWords(inputSchema, arguments json.RawMessage) []string {
	var words []string
	for _, member := range schema.ParseMembers(arguments) {
		words = append(words, member.Name+"="+schema.Plain(member.Value))
	}
	again, err := schema.Parse(inputSchema).Arguments(words)
	if err != nil || !bytes.Equal(again, arguments) || slices.ContainsFunc(words, func(word string) bool { return !plainWord(word) }) {
		return []string{string(safe.JSON(arguments))}
	}
	return words
}

// serverWords names a server. One that is in no settings file is spelt out, in the words that go before and after the item.
func serverWords(server model.Declaration) (before, after []string) {
	entry := server.Entry
	if !server.Transient {
		return []string{server.ID.Name}, nil
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Env)) {
		after = append(after, "--env", name+"="+entry.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Headers)) {
		after = append(after, "--header", name+": "+entry.Headers[name])
	}
	if entry.Type == model.TransportSSE {
		after = append(after, "--transport", string(entry.Type))
	}
	if entry.URL != "" {
		return []string{entry.URL}, after
	}
	return nil, slices.Concat(after, []string{"--", entry.Command}, entry.Args)
}
