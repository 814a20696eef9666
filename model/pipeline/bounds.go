package pipeline

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"github.com/patchbay-mcp/patchbay/model"
)

const (
	// MaxFileBytes is low, as YAML takes some hundred times its size to parse, and a checkout may bring the file.
	MaxFileBytes = 1 << 20
	maxTokens    = 400_000
	// maxPathBytes bounds the paths from the root, one of which the parser makes for each node.
	maxPathBytes = 64 << 20
	indexBytes   = len("[0]")
)

// tokenize refuses the files whose parsing would cost more than their size warrants.
func tokenize(file model.PipelineFile) (token.Tokens, error) {
	if len(file.Text) > MaxFileBytes {
		return nil, model.FaultUsage.Errorf("%s:1: it is larger than the limit of %d MiB; split it, or pass large values as inputs", file.Path, MaxFileBytes>>20)
	}
	tokens := lexer.Tokenize(file.Text)
	if len(tokens) > maxTokens {
		return nil, model.FaultUsage.Errorf("%s:%d: it has more than %d YAML tokens; split it", file.Path, tokens[maxTokens].Position.Line, maxTokens)
	}
	at, total := path{{}}, 0
	for _, t := range tokens {
		at = at.after(t)
		if total += at.last().bytes; total > maxPathBytes {
			return nil, model.FaultUsage.Errorf("%s:%d: it is nested too deeply, or under too long keys, to be read; flatten it", file.Path, t.Position.Line)
		}
	}
	return tokens, nil
}

// path is the keys and lists around a token, from the root.
type path []level

type level struct {
	column, bytes int
	// bracket is true for the level that a bracket opens, and inFlow for that and all within it.
	bracket, inFlow bool
}

func (p path) last() level { return p[len(p)-1] }

func (p path) after(t *token.Token) path {
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		return append(p, level{bytes: p.last().bytes + indexBytes, bracket: true, inFlow: true})
	case token.CollectEntryType, token.SequenceEndType, token.MappingEndType:
		for p.last().inFlow && !p.last().bracket {
			p = p[:len(p)-1]
		}
		if p.last().bracket && t.Type != token.CollectEntryType {
			p = p[:len(p)-1]
		}
	case token.SequenceEntryType, token.MappingKeyType:
		// A list may stand in the column of its key.
		return p.enter(t.Position.Column+1, indexBytes)
	case token.MappingValueType:
		if t.Prev != nil {
			return p.enter(t.Prev.Position.Column, 1+len(t.Prev.Value))
		}
	}
	return p
}

// enter begins a level, and ends those that are indented as far.
func (p path) enter(column, bytes int) path {
	for len(p) > 1 && !p.last().inFlow && p.last().column >= column {
		p = p[:len(p)-1]
	}
	return append(p, level{column: column, bytes: p.last().bytes + bytes, inFlow: p.last().inFlow})
}

// filling collects what a template produces, within the room that its step has left.
type filling struct {
	text strings.Builder
	room *int
}

func (f *filling) Write(piece []byte) (int, error) {
	if *f.room -= len(piece); *f.room < 0 {
		return 0, fmt.Errorf("the step's templates produce more than %d MiB; pass less from step to step", model.MaxInputBytes>>20)
	}
	return f.text.Write(piece)
}
