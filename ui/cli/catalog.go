package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

// Tools lists tools.
func (p Printer) Tools(tools []*model.Tool) error {
	return list(p, tools, "No tools. `patchbay mcp list --check` shows the state of each server.", toolRow)
}

// Matches lists the tools that a search found.
func (p Printer) Matches(tools []*model.Tool) error {
	return list(p, tools, "No tool matches. Try other words, or `patchbay mcp tools`.", toolRow)
}

func toolRow(tool *model.Tool) []string {
	var marks []string
	mark := func(applies bool, word string) {
		if applies {
			marks = append(marks, word)
		}
	}
	mark(tool.Hints.IsReadOnly(), "read-only")
	mark(tool.Hints.IsDestructive(), "destructive")
	mark(tool.Changed, "changed")
	mark(tool.Unsupported != "", "unsupported")
	return []string{tool.Name, strings.Join(marks, ","), firstLine(cmp.Or(tool.Description, tool.Title))}
}

// Resources lists resources, then resource templates.
func (p Printer) Resources(resources []model.Resource, templates []model.Template) error {
	type row struct {
		Server      string `json:"server"`
		URI         string `json:"uri,omitempty"`
		URITemplate string `json:"uriTemplate,omitempty"`
		Name        string `json:"name,omitempty"`
		Description string `json:"description,omitempty"`
		MIMEType    string `json:"mimeType,omitempty"`
	}
	var rows []row
	for _, r := range resources {
		rows = append(rows, row{r.Server, r.URI, "", r.Name, r.Description, r.MIMEType})
	}
	for _, t := range templates {
		rows = append(rows, row{t.Server, "", t.URITemplate, t.Name, t.Description, t.MIMEType})
	}
	return list(p, rows, "No resources.", func(r row) []string { return []string{r.Server, r.URI + r.URITemplate, r.MIMEType, r.Name} })
}

// Prompts lists prompts with their arguments.
func (p Printer) Prompts(prompts []model.Prompt) error {
	return list(p, prompts, "No prompts.", func(prompt model.Prompt) []string {
		return []string{"/" + prompt.Name, plain.Arguments(prompt.InputSchema), firstLine(prompt.Description)}
	})
}

// Skills lists skills.
func (p Printer) Skills(skills []model.Skill) error {
	return list(p, skills, "No skills.", func(skill model.Skill) []string {
		return []string{"$" + skill.Name, cmp.Or(skill.Server, "local"), firstLine(skill.Description)}
	})
}

// Reply writes a result: as the server sent it, or as inert text.
func (p Printer) Reply(reply model.Reply) error {
	switch {
	case p.JSON && reply.Raw != nil:
		return p.Text(string(safe.JSON(reply.Raw)))
	case p.JSON:
		return writeJSON(p, reply.Output)
	}
	return p.Text(safe.Text(reply.Output.Text))
}

// Findings lists what lint or a strict call found.
func (p Printer) Findings(findings []model.Finding) error {
	if p.JSON || len(findings) == 0 {
		return list(p, findings, "No findings.", nil)
	}
	var text strings.Builder
	for i, finding := range findings {
		subject := finding.Code
		if finding.Tool != "" {
			subject = finding.Tool + ": " + subject
		}
		fmt.Fprintf(&text, "%-8s %s: %s\n", finding.Severity, safe.Reveal(subject), safe.Line(finding.Message))
		// A run of findings with one fix gives it once, at its end.
		if finding.Fix != "" && (i+1 == len(findings) || findings[i+1].Fix != finding.Fix) {
			fmt.Fprintf(&text, "%-8s fix: %s\n", "", safe.Line(finding.Fix))
		}
	}
	return p.Text(text.String())
}
