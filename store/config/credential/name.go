package credential

import (
	"slices"
	"strings"
	"unicode"
)

// strength is how surely a name announces a credential.
type strength int

const (
	ordinary strength = iota // it names something else, such as a file or an id
	unknown
	likely // unless the value is a path
	certain
)

// judge reads the name of a variable, header, flag or parameter word by word.
func judge(name string) strength {
	words := split(name)
	if len(words) == 0 {
		return unknown
	}
	switch words[len(words)-1] {
	case "file", "path", "dir", "directory", "folder", "home", "url", "uri", "endpoint", "host", "port", "domain", "server",
		"id", "name", "user", "username", "email", "type", "mode", "method", "scheme", "provider", "scope", "scopes",
		"env", "var", "sock", "socket", "region", "limit", "ttl", "timeout", "expiry", "expiration", "lifetime", "length", "count",
		"enabled", "required", "helper", "command", "cmd", "store", "backend", "prefix", "version", "arn", "issuer", "audience", "stdin":
		return ordinary
	}
	if words[0] == "no" { // --no-auth is a switch
		return ordinary
	}
	found := unknown
	for i, word := range words {
		switch {
		case endsIn(word, "password", "passwd", "passphrase"), word == "pass" && i == len(words)-1:
			return certain
		case word == "key" && i > 0 && slices.Contains([]string{"public", "project", "space", "issue", "sort", "partition", "primary", "cache", "config", "idempotency"}, words[i-1]):
		case endsIn(word, "token", "secret", "apikey", "accesskey", "secretkey", "privatekey"), word == "pwd" && name != "PWD",
			slices.Contains([]string{"key", "secrets", "credential", "credentials", "auth", "authorization", "bearer", "cookie", "pat", "jwt", "sig", "signature"}, word):
			found = likely
		}
	}
	return found
}

func endsIn(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// split cuts snake_case, kebab-case and camelCase into lower-case words.
func split(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		previous = r
		if !unicode.IsLetter(r) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}

// announces reports whether value, under a name of this strength, is a credential.
func (s strength) announces(value string) bool {
	switch strings.ToLower(value) {
	case "", "true", "false", "yes", "no", "on", "off", "none", "null", "0", "1":
		return false
	}
	return s == certain || s == likely && !isPath(value)
}

// isPath tells a path from base64, which may also begin with a slash.
func isPath(value string) bool {
	for _, start := range []string{"~/", "./", "../", `.\`, `~\`, "/Users/", "/home/"} {
		if strings.HasPrefix(value, start) {
			return true
		}
	}
	if len(value) > 2 && value[1] == ':' && (value[2] == '\\' || value[2] == '/') {
		return true
	}
	// A placeholder first stands for a variable, as in ${HOME}/.ssh/id.
	value = strings.TrimLeft(value, string(placeholder))
	return strings.HasPrefix(value, "/") && (strings.Contains(value, ".") || !looksRandom(strings.NewReplacer("/", "", "+", "").Replace(value)))
}

// isIssued reports whether word has the shape in which a well-known service issues its tokens.
func isIssued(word string) bool {
	if len(word) < 20 || !strings.ContainsFunc(word, unicode.IsDigit) && !strings.ContainsFunc(word, unicode.IsUpper) {
		return false
	}
	return slices.ContainsFunc([]string{
		"sk-", "sk_live_", "sk_test_", "rk_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
		"xoxb-", "xoxp-", "xapp-", "AKIA", "AIza", "ya29.", "hf_", "ntn_", "lin_api_", "sbp_", "tvly-", "pypi-Ag",
	}, func(start string) bool { return strings.HasPrefix(word, start) }) ||
		strings.HasPrefix(word, "eyJ") && strings.Count(word, ".") == 2
}

// looksRandom reports whether word is long and mixes digits with both cases, as generated keys do.
func looksRandom(word string) bool {
	return len(word) >= 24 && !strings.ContainsFunc(word, func(r rune) bool { return !inWord(r) && r != '=' || r == '.' }) &&
		strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
}

func inWord(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-' || r == '.'
}
