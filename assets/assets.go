// Package assets holds the files that are built into patchbay.
package assets

import _ "embed"

// SystemPrompt opens every system prompt.
//
//go:embed prompts/system.md
var SystemPrompt string

// SummaryPrompt is the system prompt for summarising older turns.
//
//go:embed prompts/summary.md
var SummaryPrompt string
