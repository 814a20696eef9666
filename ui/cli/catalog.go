package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

// Tools lists tools.
func (p Printer) Tools(tools []*model.Tool) error {
	return list(p, tools, "No tools. `patchbay mcp list --check` shows the state of each server.", func(tool *model.Tool) []string {
		var marks []string
		for _, mark := range []struct {
			applies bool
			word    string
		}{
			{tool.Hints.IsReadOnly(), "read-only"}, {tool.Hints.IsDestructive(), "destructive"},
			{tool.Changed, "changed"}, {tool.Unsupported != "", "unsupported"},
		} {
			if mark.applies {
				marks = append(marks, mark.word)
			}
		}
		return []string{tool.Name, strings.Join(marks, ","), firstLine(cmp.Or(tool.Description, tool.Title))}
	})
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
		var arguments []string
		for _, property := range schema.Parse(prompt.InputSchema).Properties {
			if property.Required {
				arguments = append(arguments, property.Name+"=")
			} else {
				arguments = append(arguments, "["+property.Name+"=]")
			}
		}
		return []string{"/" + prompt.Name, strings.Join(arguments, " "), firstLine(prompt.Description)}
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
	for _, finding := range findings {
		subject := finding.Code
		if finding.Tool != "" {
			subject = finding.Tool + ": " + subject
		}
		fmt.Fprintf(&text, "%-8s %s: %s\n", finding.Severity, safe.Reveal(subject), safe.Line(finding.Message))
		if finding.Fix != "" {
			fmt.Fprintf(&text, "%-8s fix: %s\n", "", safe.Line(finding.Fix))
		}
	}
	return p.Text(text.String())
}
