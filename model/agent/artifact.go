package agent

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/patchbay-mcp/patchbay/model"
)

const (
	artifactPageBytes = 20_000
	matchContextBytes = 200
)

// Inline returns text for the model, by way of an artifact if it is too long.
// Kind names the artifact's folder.
func (a *Agent) Inline(kind, text string) (model.Output, error) {
	if utf8.RuneCountInString(text) <= a.Host.Settings().Limits.InlineChars {
		return model.Output{Text: text}, nil
	}
	text = a.Masker.String(text)
	artifact, err := a.Session.Save("patchbay", kind, "text/plain", []byte(text))
	return model.Output{Text: page(artifact.ID, text, 0, a.pageBytes(0)), Artifacts: []model.Artifact{artifact}, Whole: artifact.ID}, err
}

// pageBytes bounds a page, also so that compaction does not take it away before the model has read it.
func (a *Agent) pageBytes(wanted int) int {
	limit := min(cmp.Or(wanted, artifactPageBytes), a.Host.Settings().Limits.InlineChars)
	if llm, err := a.Stage.Model(); err == nil && llm.Info().ContextWindow > 0 {
		return min(limit, bytesPerToken*share(llm.Info(), recentShare))
	}
	return limit
}

func (a *Agent) readArtifact(args builtinArguments) (model.Output, error) {
	data, err := a.Session.Load(args.ID)
	if err != nil {
		return model.Output{}, err
	}
	if !utf8.Valid(data) {
		return model.Output{}, fmt.Errorf("artifact %s is not text; the user can open it", args.ID)
	}
	// The whole is masked first, so that no page can hold half of a credential.
	text := a.Masker.String(string(data))
	if args.Offset > len(text) {
		return model.Output{}, fmt.Errorf("offset %d is past the end of artifact %s, which has %d bytes", args.Offset, args.ID, len(text))
	}
	limit := a.pageBytes(args.Limit)
	if args.Pattern == "" {
		return model.Output{Text: page(args.ID, text, args.Offset, limit)}, nil
	}
	pattern, err := regexp.Compile("(?m)" + args.Pattern)
	if err != nil {
		return model.Output{}, fmt.Errorf("the pattern is not a regular expression: %w", err)
	}
	return model.Output{Text: matches(text, pattern, args.Offset, limit)}, nil
}

func page(id, text string, offset, limit int) string {
	from := wholeCharacter(text, offset)
	to := wholeCharacter(text, min(len(text), from+max(limit, utf8.UTFMax)))
	footer := fmt.Sprintf("\n[artifact %s: bytes %d to %d of %d", id, from, to, len(text))
	if to < len(text) {
		footer += fmt.Sprintf("; %s with offset %d goes on", toolReadArtifact, to)
	}
	return text[from:to] + footer + "]"
}

// matches lists each match with the nearby part of its line.
func matches(text string, pattern *regexp.Regexp, offset, limit int) string {
	var found strings.Builder
	for offset = wholeCharacter(text, offset); offset < len(text); {
		at := pattern.FindStringIndex(text[offset:])
		if at == nil {
			break
		}
		if found.Len() >= limit {
			return found.String() + fmt.Sprintf("[more matches; search again with offset %d]", offset)
		}
		start := offset + at[0]
		from := wholeCharacter(text, max(0, start-matchContextBytes))
		from += strings.LastIndexByte(text[from:start], '\n') + 1
		to := wholeCharacter(text, min(len(text), start+2*matchContextBytes))
		if end := strings.IndexByte(text[start:to], '\n'); end >= 0 {
			to = start + end + 1
		}
		fmt.Fprintf(&found, "offset %d: %s\n", from, strings.TrimSuffix(text[from:to], "\n"))
		offset = max(to, offset+1)
	}
	return cmp.Or(found.String(), "No match.")
}

// wholeCharacter moves an offset back to the start of the character that it is in.
func wholeCharacter(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
