package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// Problem is one way in which a value breaks a schema.
type Problem struct {
	// Path leads to the value, by member names and array indexes.
	Path    []string
	Message string
}

func (p Problem) Error() string {
	if len(p.Path) == 0 {
		return p.Message
	}
	return strings.Join(p.Path, ".") + " " + p.Message
}

// Validate checks a value against a whole schema. [Node.Check] words the common
// problems; the JSON Schema library finds the rest, if it can compile the schema.
func Validate(raw, value json.RawMessage) error {
	if problems := Parse(raw).Check(value); len(problems) > 0 {
		messages := make([]string, len(problems))
		for i, problem := range problems {
			messages[i] = problem.Error()
		}
		return errors.New(strings.Join(messages, "; "))
	}
	var instance any
	if err := json.Unmarshal(value, &instance); err != nil {
		return err
	}
	if compiled, err := Compile(raw); err == nil {
		return compiled.Validate(instance)
	}
	return nil
}

// Compile prepares a schema for the library. It never fetches a remote reference.
func Compile(raw json.RawMessage) (*jsonschema.Resolved, error) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal(raw, &parsed); err != nil {
		return nil, err
	}
	// The library knows two drafts, each by one spelling; the others differ little from these.
	if strings.Contains(parsed.Schema, "draft-0") {
		parsed.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		parsed.Schema = ""
	}
	return parsed.Resolve(nil)
}

// Check lists each problem of a value that can be shown beside a field.
func (n *Node) Check(value json.RawMessage) []Problem { return n.check(bytes.TrimSpace(value), nil) }

func (n *Node) check(value json.RawMessage, path []string) []Problem {
	if n.Nullable && isNull(value) {
		return nil
	}
	if message := n.complaint(value); message != "" {
		return []Problem{{path, message}}
	}
	var problems []Problem
	below := func(step string) []string { return append(slices.Clip(path), step) }
	switch n.Kind {
	case Object:
		members := ParseMembers(value)
		for _, property := range n.Properties {
			if member := members.Get(property.Name); member != nil {
				problems = append(problems, property.check(member, below(property.Name))...)
			} else if property.Required {
				problems = append(problems, Problem{below(property.Name), "is required"})
			}
		}
	case Array:
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items) // complaint has seen that it is an array
		if message := outside(len(items), n.MinItems, n.MaxItems, "items"); message != "" {
			problems = append(problems, Problem{path, message})
		}
		for i, item := range items {
			problems = append(problems, n.Items.check(item, below(strconv.Itoa(i)))...)
		}
	}
	return problems
}

func (n *Node) complaint(value json.RawMessage) string {
	kind := kindOf(value)
	switch {
	case !json.Valid(value):
		return "is not JSON"
	case !kind.fits(n.Kind):
		return "must be " + n.Kind.phrase()
	case n.Choices != nil && !slices.ContainsFunc(n.Choices, func(c Choice) bool { return same(c.Value, value) }):
		values := make([]string, len(n.Choices))
		for i, choice := range n.Choices {
			values[i] = Plain(choice.Value)
		}
		return "must be one of " + strings.Join(values, ", ")
	case kind == String:
		return n.textComplaint(Plain(value))
	case kind.fits(Number):
		return n.numberComplaint(string(value))
	}
	return ""
}

func same(a, b json.RawMessage) bool {
	if kindOf(a).fits(Number) && kindOf(b).fits(Number) {
		return compare(string(a), string(b)) == 0
	}
	// Whether two objects or arrays are equal is left to the library.
	return kindOf(a) == kindOf(b) && (kindOf(a) == Object || kindOf(a) == Array || Plain(a) == Plain(b))
}

func (n *Node) textComplaint(text string) string {
	if message := outside(utf8.RuneCountInString(text), n.MinLength, n.MaxLength, "characters"); message != "" {
		return message
	}
	if pattern, err := regexp.Compile(n.Pattern); err == nil && !pattern.MatchString(text) {
		return "must match " + n.Pattern
	}
	switch n.Format {
	case "email":
		if address, err := mail.ParseAddress(text); err != nil || address.Address != text {
			return "must be an email address"
		}
	case "uri":
		if address, err := url.Parse(text); err != nil || address.Scheme == "" {
			return "must be a URI, such as https://example.com"
		}
	case "date":
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return "must be a date, such as 2030-12-31"
		}
	case "date-time":
		if _, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err != nil {
			return "must be a date and time, such as 2030-12-31T09:00:00Z"
		}
	}
	return ""
}

func (n *Node) numberComplaint(number string) string {
	switch {
	case n.Minimum != "" && compare(number, n.Minimum.String()) < 0:
		return "must be at least " + n.Minimum.String()
	case n.Maximum != "" && compare(number, n.Maximum.String()) > 0:
		return "must be at most " + n.Maximum.String()
	case n.ExclusiveMin != "" && compare(number, n.ExclusiveMin.String()) <= 0:
		return "must be more than " + n.ExclusiveMin.String()
	case n.ExclusiveMax != "" && compare(number, n.ExclusiveMax.String()) >= 0:
		return "must be less than " + n.ExclusiveMax.String()
	}
	return ""
}

// compare orders two JSON numbers with more digits than a float64 keeps.
func compare(a, b string) int {
	x, _, errX := big.ParseFloat(a, 10, 128, big.ToNearestEven)
	y, _, errY := big.ParseFloat(b, 10, 128, big.ToNearestEven)
	if errX != nil || errY != nil {
		return 0
	}
	return x.Cmp(y)
}

func outside(count int, least, most *int, unit string) string {
	switch {
	case least != nil && count < *least:
		return fmt.Sprintf("needs at least %d %s", *least, unit)
	case most != nil && count > *most:
		return fmt.Sprintf("takes at most %d %s", *most, unit)
	}
	return ""
}
