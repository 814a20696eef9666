package listing

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/patchbay-mcp/patchbay/mcp/jsonview"
)

// expression is one {…} of a URI template.
type expression struct {
	operator  string
	names     []string
	modifiers []string
}

// pieces yields each literal of a template, with the expression that follows it if one does.
// Servers use names and literals that RFC 6570 forbids, such as {file-name}, so only the expressions' syntax is held to it.
func pieces(template string) iter.Seq2[string, *expression] {
	return func(yield func(string, *expression) bool) {
		for {
			literal, rest, _ := strings.Cut(template, "{")
			body, rest, closed := strings.Cut(rest, "}")
			if !closed || body == "" {
				yield(template, nil)
				return
			}
			e := &expression{}
			if strings.Contains("+#./;?&", body[:1]) {
				e.operator, body = body[:1], body[1:]
			}
			for variable := range strings.SplitSeq(body, ",") {
				variable = strings.TrimSpace(variable)
				end := strings.IndexAny(variable+"*", "*:")
				e.names, e.modifiers = append(e.names, variable[:end]), append(e.modifiers, variable[end:])
			}
			if template = rest; !yield(literal, e) {
				return
			}
		}
	}
}

// variables lists a template's variables. Those of a query, a fragment or an extra segment are optional.
func variables(template string) (found []argument) {
	seen := map[string]bool{}
	for _, e := range pieces(template) {
		if e == nil {
			break
		}
		for _, name := range e.names {
			if !seen[name] {
				seen[name] = true
				found = append(found, argument{name: name, required: e.operator == "" || e.operator == "+"})
			}
		}
	}
	return found
}

// Expand fills in a URI template from an object of strings.
func Expand(template string, arguments json.RawMessage) (string, error) {
	given := jsonview.Of(arguments).Fields()
	var uri strings.Builder
	for literal, e := range pieces(template) {
		if uri.WriteString(literal); e == nil {
			break
		}
		values, standIns := uritemplate.Values{}, make([]string, len(e.names))
		for i, name := range e.names {
			standIn := fmt.Sprint("v", i)
			if standIns[i] = standIn + e.modifiers[i]; given[name] != nil {
				values.Set(standIn, uritemplate.String(given[name].Text()))
			}
		}
		parsed, err := uritemplate.New("{" + e.operator + strings.Join(standIns, ",") + "}")
		var expanded string
		if err == nil {
			expanded, err = parsed.Expand(values)
		}
		if err != nil {
			return "", fmt.Errorf("expand the template %s: %w; give the whole URI instead", template, err)
		}
		uri.WriteString(expanded)
	}
	return uri.String(), nil
}
