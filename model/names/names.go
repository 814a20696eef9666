// Package names makes the public names of tools, prompts and skills.
//
// A public name is mcp__<server>__<name>. The server's part never holds "__" and
// never ends in "_", so a public name splits in one way only.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

const (
	// Start begins every public name.
	Start = "mcp__"
	// Separator stands between the server's part and the item's.
	Separator = "__"
	// MaxLength is the longest name that every model API accepts.
	MaxLength = 64

	maxServerPart = 48
	digestLength  = 6
)

// Public is an assigned name.
type Public struct {
	Name string
	// Clash is true if another original name has the same plain form.
	Clash bool
}

// Normalize turns every character but ASCII letters, digits and _ into _.
func Normalize(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
}

// Servers gives each server its prefix, mcp__<server>. Pass every name in the
// settings, so that no prefix depends on which servers are up.
func Servers(servers []string) map[string]Public {
	fits := func(part string) bool {
		return part != "" && len(part) <= maxServerPart && !strings.Contains(part+"_", Separator)
	}
	return assign(Start, "", servers, fits, shortenServer)
}

func shortenServer(part, digest string) string {
	words := strings.FieldsFunc(part[:min(len(part), maxServerPart-len(digest)-1)], func(r rune) bool { return r == '_' })
	return strings.Join(append(words, digest), "_")
}

func shortenItem(prefix, part, digest string) string {
	return part[:max(0, min(len(part), MaxLength-len(prefix)-len(Separator)-len(digest)-1))] + "_" + digest
}

func digestOf(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return hex.EncodeToString(sum[:digestLength/2])
}

// ServerSpellings lists the prefixes that a server has with and without a collision.
func ServerSpellings(server string) []string {
	part := Normalize(server)
	return []string{Start + part, Start + shortenServer(part, digestOf("\x00"+server))}
}

// ItemSpellings lists the names that an item has under a prefix, with and without a collision.
func ItemSpellings(server, prefix, item string) []string {
	part := Normalize(item)
	return []string{prefix + Separator + part, prefix + Separator + shortenItem(prefix, part, digestOf(server+"\x00"+item))}
}

// Items gives public names to one server's tools, prompts or skills.
func Items(server string, prefix Public, items []string) map[string]Public {
	room := MaxLength - len(prefix.Name) - len(Separator)
	fits := func(part string) bool { return part != "" && len(part) <= room }
	shorten := func(part, digest string) string { return shortenItem(prefix.Name, part, digest) }
	assigned := assign(prefix.Name+Separator, server, items, fits, shorten)
	if prefix.Clash {
		for item, public := range assigned {
			assigned[item] = Public{public.Name, true}
		}
	}
	return assigned
}

// Prefix returns the mcp__<server> with which a public name begins.
func Prefix(public string) (prefix string, ok bool) {
	rest, isPublic := strings.CutPrefix(public, Start)
	server, _, hasItem := strings.Cut(rest, Separator)
	return Start + server, isPublic && hasItem
}

// assign names the originals whatever their order. Those that need a digest go
// first, so that a name which imitates a digest cannot take its place.
func assign(start, salt string, originals []string, fits func(string) bool, shorten func(part, digest string) string) map[string]Public {
	originals = slices.Compact(slices.Sorted(slices.Values(originals)))
	users := make(map[string]int, len(originals))
	for _, original := range originals {
		users[Normalize(original)]++
	}
	assigned := make(map[string]Public, len(originals))
	digested := map[string]bool{}
	digest := func(original string, clash bool) {
		part := Normalize(original)
		for seed := salt + "\x00" + original; ; seed += "\x00" {
			if name := shorten(part, digestOf(seed)); !digested[name] {
				digested[name], assigned[original] = true, Public{start + name, clash}
				return
			}
		}
	}
	var plain []string
	for _, original := range originals {
		if part := Normalize(original); users[part] == 1 && fits(part) {
			plain = append(plain, original)
		} else {
			digest(original, users[part] > 1)
		}
	}
	// A fresh digest may in turn be some other plain name, so repeat until none is.
	for settled := false; !settled; {
		before := len(plain)
		plain = slices.DeleteFunc(plain, func(original string) bool {
			imitates := digested[Normalize(original)]
			if imitates {
				digest(original, true)
			}
			return imitates
		})
		settled = len(plain) == before
	}
	for _, original := range plain {
		assigned[original] = Public{Name: start + Normalize(original)}
	}
	return assigned
}
