package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/pipeline"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

// Sessions lists stored conversations.
func (p Printer) Sessions(sessions []model.SessionInfo) error {
	return list(p, sessions, "This project has no conversations yet.", func(s model.SessionInfo) []string {
		return []string{s.ID, s.Updated.Local().Format("2006-01-02 15:04"), s.Title}
	})
}

// Removed says that a conversation has been deleted.
func (p Printer) Removed(id string) error {
	return Done(p, struct {
		ID      string `json:"id"`
		Removed bool   `json:"removed"`
	}{id, true}, "Removed conversation %s.", id)
}

func (p Printer) records(records []model.Record) error {
	lines := []json.RawMessage{}
	for _, record := range records {
		line, err := record.Line()
		if err != nil {
			return err
		}
		lines = append(lines, line)
	}
	return writeJSON(p, lines)
}

func (p Printer) fold(id string, records []model.Record) *model.State {
	state := &model.State{Conversation: model.Conversation{ID: id}}
	for _, record := range records {
		state.Apply(record)
	}
	for _, notice := range state.Notices {
		p.Warn("%s", notice.Text)
	}
	return state
}

// Export writes the whole of a conversation: as Markdown, or as its records.
func (p Printer) Export(id string, records []model.Record) error {
	if p.JSON {
		return p.records(records)
	}
	return p.Text(plain.Markdown(p.fold(id, records)))
}

// Conversation shows what was said, with one line for each call.
func (p Printer) Conversation(id string, records []model.Record) error {
	if p.JSON {
		return p.records(records)
	}
	state := p.fold(id, records)
	var text strings.Builder
	for _, item := range state.Transcript {
		switch item.Kind {
		case model.ItemUser:
			text.WriteString("› " + safe.Text(item.Text) + "\n\n")
		case model.ItemCall:
			fmt.Fprintf(&text, "→ %s: %s\n\n", plain.Subject(item.Call.Server, item.Call.Tool), plain.StoredStatus(item.Call.Status))
		case model.ItemPipeline:
			text.WriteString("pipeline " + safe.Line(item.Text) + "\n")
			for _, step := range item.Steps {
				fmt.Fprintf(&text, "  %s: %s\n", safe.Line(step.ID), step.Status)
			}
			text.WriteString("\n")
		case model.ItemReasoning:
		default:
			text.WriteString(safe.Text(item.Text) + "\n\n")
		}
	}
	fmt.Fprintf(&text, "%d tokens in (%d cached), %d out", state.Usage.Input, state.Usage.CachedInput, state.Usage.Output)
	return p.Text(text.String())
}

// Pipelines lists pipelines with their inputs, or with what is wrong with them.
func (p Printer) Pipelines(files []model.PipelineFile) error {
	type row struct {
		Name        string   `json:"name"`
		Path        string   `json:"path"`
		Inputs      []string `json:"inputs"`
		Description string   `json:"description,omitempty"`
		Problem     string   `json:"problem,omitempty"`
	}
	rows := make([]row, len(files))
	for i, file := range files {
		rows[i] = row{Name: file.Name, Path: file.Path, Inputs: []string{}}
		if parsed, err := pipeline.Parse(file); err != nil {
			rows[i].Problem = err.Error()
		} else {
			rows[i].Inputs, rows[i].Description = append(rows[i].Inputs, parsed.Inputs...), parsed.Description
		}
	}
	return list(p, rows, "No pipelines. Put one in .patchbay/pipelines/NAME.yaml.", func(r row) []string {
		return []string{r.Name, strings.Join(r.Inputs, " "), firstLine(r.Problem + r.Description)}
	})
}
