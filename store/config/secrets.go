package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/config/credential"
	"github.com/patchbay-mcp/patchbay/store/config/dialect"
	"github.com/patchbay-mcp/patchbay/store/config/variable"
)

// Secrets returns every credential that can be known without starting anything:
// those of the environment, of providers, and of the entries that the user wrote.
//
// A project's entries add none. Before approval, a checkout must not be able to
// choose words that then vanish from its own trust prompt.
func Secrets(settings *model.Settings, env model.Environment) []string {
	secrets := environmentSecrets(env)
	for _, provider := range settings.Providers {
		if provider.APIKeyEnv != "" {
			secrets = append(secrets, getenv(env, provider.APIKeyEnv))
		}
		dialect.EachString(model.Entry{URL: provider.BaseURL, Headers: provider.Headers}, func(slot dialect.Slot, text string) {
			secrets = append(secrets, slot.Values(text)...)
		})
	}
	for _, server := range settings.Servers {
		if server.ID.Scope == model.ScopeProject {
			continue
		}
		entry, found, _ := substitute(server.Entry, model.Workspace{Env: env})
		for _, values := range found {
			secrets = append(secrets, values...)
		}
		if entry.OAuth != nil && entry.OAuth.ClientSecretEnv != "" {
			secrets = append(secrets, getenv(env, entry.OAuth.ClientSecretEnv))
		}
	}
	return tidy(secrets)
}

// Secrets is [Secrets] of what Load returned, and of the user's entries that [Store.Only] left out of that.
func (s *Store) Secrets(loaded *model.Settings) []string {
	secrets := Secrets(loaded, s.Workspace.Env)
	if s.Only {
		if all, err := (&Store{Workspace: s.Workspace}).Load(); err == nil {
			secrets = append(secrets, Secrets(all, s.Workspace.Env)...)
		}
	}
	return secrets
}

func environmentSecrets(env []string) []string {
	var secrets []string
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); len(value) >= safe.MinSecretLength {
			secrets = append(secrets, variableSecrets(name, value)...)
		}
	}
	return secrets
}

func variableSecrets(name, value string) []string {
	return credential.Place{Kind: credential.Variable, Name: name}.Values(value)
}

func tidy(secrets []string) []string {
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// Redact returns a copy of an entry in which each literal credential, however
// short, is [safe.Mask]. References to variables stay.
func Redact(entry model.Entry) model.Entry {
	return dialect.MapStrings(entry, func(slot dialect.Slot, text string) string { return slot.Replace(text, safe.Mask) })
}

// RedactForReview is [Redact] for a checkout's entry that awaits approval. It hides nothing that could decide what runs.
func RedactForReview(entry model.Entry) model.Entry {
	return dialect.MapStrings(entry, func(slot dialect.Slot, text string) string { return slot.ReplaceInert(text, safe.Mask) })
}

// unredact gives back to an edited entry the values that [Redact] hid in the stored one.
func unredact(edited, stored model.Entry) (_ model.Entry, err error) {
	type shown struct{ slot, text string }
	hidden := map[shown][]string{}
	dialect.EachString(stored, func(slot dialect.Slot, text string) {
		key := shown{slot.String(), slot.Replace(text, safe.Mask)}
		hidden[key] = append(hidden[key], text)
	})
	restored := dialect.MapStrings(edited, func(slot dialect.Slot, text string) string {
		if !strings.Contains(text, safe.Mask) {
			return text
		}
		key := shown{slot.String(), text}
		if len(hidden[key]) == 0 {
			err = model.FaultUsage.Errorf("%s holds %s, which only stands for a credential; give the whole value again", slot, safe.Mask)
			return text
		}
		text, hidden[key] = hidden[key][0], hidden[key][1:]
		return text
	})
	return restored, err
}

// refuseLiterals keeps credentials out of a file that is shared, and shows what to write instead.
func refuseLiterals(server string, entry model.Entry) error {
	var advice []string
	dialect.EachString(entry, func(slot dialect.Slot, text string) {
		name := variable.NameFor(server, "token")
		if slot.Kind == credential.Variable {
			name = variable.NameFor(slot.Name)
		}
		if instead := slot.Replace(text, "${"+name+"}"); instead != text && !strings.Contains(text, safe.Mask) {
			instead = strings.ReplaceAll(instead, ":-${"+name+"}}", "}") // a default needs no variable of its own
			advice = append(advice, fmt.Sprintf("%s as '%s'", slot, safe.Line(instead)))
		}
	})
	if advice == nil {
		return nil
	}
	return model.FaultUsage.Errorf("%s is shared with everyone who has the checkout, so it takes no literal credential; "+
		"write %s and set the variable, or use --scope local", projectFileName, strings.Join(advice, " and "))
}
