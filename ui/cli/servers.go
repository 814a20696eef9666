package cli

import (
	"fmt"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/plain"
)

// Servers lists servers with their states.
func (p Printer) Servers(servers []model.ServerStatus) error {
	p.Width = 0 // a cause ends with the next step, which must not be cut off
	return list(p, servers, "No servers. Add one with `patchbay mcp add`, or bring yours with `patchbay mcp import`.",
		func(s model.ServerStatus) []string {
			return []string{s.Name, string(s.Scope), string(s.Transport), string(s.State), s.Cause}
		})
}

// ServerDetails is all that goes by one server's name.
type ServerDetails struct {
	// Status and Review are of the entry in force.
	Status model.ServerStatus
	Review model.Review
	// Contender is a project's entry that would take its place if it were approved.
	Contender *model.Review
	// Hides lists the other entries.
	Hides []model.ServerID
}

// Server describes one server.
func (p Printer) Server(details ServerDetails) error {
	status, review := details.Status, details.Review
	if p.JSON {
		return writeJSON(p, struct {
			model.ServerStatus
			Entry     model.Entry         `json:"entry"`
			Target    string              `json:"target"`
			Variables []model.VariableUse `json:"variables,omitempty"`
			Diff      string              `json:"diff,omitempty"`
			Contender *model.Review       `json:"unapproved,omitempty"`
			Hides     []model.ServerID    `json:"hides,omitempty"`
		}{status, review.Entry, review.Target, review.Variables, review.Diff, details.Contender, details.Hides})
	}
	rows := [][2]string{
		{"State", string(status.State)}, {"Cause", status.Cause}, {"Software", status.Software},
		{"Protocol", status.Protocol}, {"Offers", strings.Join(status.Capabilities, ", ")},
	}
	for _, id := range details.Hides {
		rows = append(rows, [2]string{"Hides", fmt.Sprintf("the entry in %s (%s scope)", id.Source, id.Scope)})
	}
	var text strings.Builder
	for _, row := range rows {
		if row[1] != "" {
			fmt.Fprintf(&text, "%-10s %s\n", row[0], safe.Line(row[1]))
		}
	}
	text.WriteString(plain.Review(review))
	if details.Contender != nil {
		fmt.Fprintf(&text, "\nNot approved, and not used. `patchbay mcp approve %s` would put this entry in its place:\n%s",
			safe.Line(safe.Command(status.Name)), plain.Review(*details.Contender))
	}
	return p.Text(text.String())
}

// Drift shows how a server's definitions have changed.
func (p Printer) Drift(drift model.Drift) error {
	if p.JSON {
		return writeJSON(p, drift)
	}
	if drift.Diff == "" {
		fmt.Fprintln(p.Err, "No difference.")
	}
	return p.Text(plain.Diff(drift.Diff))
}

// Import shows what an import adds, skips and cannot carry over.
func (p Printer) Import(report model.ImportReport) error {
	if p.JSON {
		report.Servers, report.Rules = append([]model.ImportedServer{}, report.Servers...), append([]model.Rule{}, report.Rules...)
		report.Warnings = append([]model.Warning{}, report.Warnings...)
		return writeJSON(p, report)
	}
	for _, warning := range report.Warnings {
		p.Warn("%s", warning.Message)
	}
	var rows [][]string
	for _, s := range report.Servers {
		if s.Skipped != "" {
			rows = append(rows, []string{"skip", s.Name, s.Host, s.Skipped})
			continue
		}
		rows = append(rows, []string{"add", s.Name, s.Host, fmt.Sprintf("to %s scope, from %s", s.Scope, s.File)})
		for _, lost := range s.Lost {
			rows = append(rows, []string{"", "", "", "not carried over: " + lost})
		}
	}
	for _, rule := range report.Rules {
		rows = append(rows, []string{"add", rule.Pattern, "", fmt.Sprintf("%s rule, to %s scope", rule.Effect, rule.Scope)})
	}
	if len(rows) == 0 {
		fmt.Fprintln(p.Err, "Found no servers. Name a settings file, or add one with `patchbay mcp add`.")
	}
	p.Width = 0
	return p.table(rows)
}
