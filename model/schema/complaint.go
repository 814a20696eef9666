package schema

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// complaint words the first problem of a value itself, or returns "".
func (c *checker) complaint(n *Node, value *tree) string {
	kind := kindOf(value.raw)
	if kind != Array && kind != Object && !c.doc.spend(len(value.raw)) {
		return ""
	}
	switch {
	case n.onlyNull && !value.isNull():
		return "must be null"
	case !n.takesKind(value):
		return "must be " + phrase(n.kinds()...)
	case n.Choices != nil && !slices.ContainsFunc(n.Choices, func(choice Choice) bool { return c.same(choice.Value, value.raw) }):
		var values []string
		for _, choice := range n.Choices[:min(len(n.Choices), maxListed+1)] {
			values = append(values, Plain(choice.Value))
		}
		return "must be one of " + list(values, ", ")
	case kind == String:
		return c.textComplaint(n, value.text())
	case kind.fits(Number):
		return c.numberComplaint(n, string(value.raw))
	case kind == Array && (n.MinItems != nil || n.MaxItems != nil):
		return outside(len(value.items()), n.MinItems, n.MaxItems, "item")
	}
	return ""
}

func (n *Node) takesKind(value *tree) bool {
	if n.onlyNull {
		return value.isNull()
	}
	return n.kinds() == nil || slices.ContainsFunc(n.kinds(), kindOf(value.raw).fits)
}

// same leaves it to the library whether two objects or two arrays are equal.
func (c *checker) same(a, b json.RawMessage) bool {
	if !c.doc.spend(stepWork/4 + len(a) + len(b)) {
		return true
	}
	kind, other := kindOf(a), kindOf(b)
	if kind.fits(Number) && other.fits(Number) {
		return compare(string(a), string(b)) == 0
	}
	return kind == other && (kind == Object || kind == Array || Plain(a) == Plain(b))
}

func (c *checker) textComplaint(n *Node, text string) string {
	if message := outside(utf8.RuneCountInString(text), n.MinLength, n.MaxLength, "character"); message != "" {
		return message
	}
	if n.Pattern != "" && c.doc.spend(len(n.Pattern)*(1+len(text)/8)) && isComparable(n.Pattern, text) {
		pattern, compiled := c.patterns[n.Pattern]
		if !compiled {
			pattern, _ = regexp.Compile(n.Pattern)
			c.patterns[n.Pattern] = pattern
		}
		if pattern != nil && !pattern.MatchString(text) {
			return "must match " + n.Pattern
		}
	}
	return formatComplaint(n.Format, text)
}

// isComparable reports whether Go reads a pattern as its author did. Beyond ASCII,
// the classes \s, \w, \d and \b differ from one language to the next.
func isComparable(pattern, text string) bool {
	isASCII := utf8.RuneCountInString(text) == len(text)
	return isASCII || !slices.ContainsFunc([]string{`\s`, `\w`, `\d`, `\b`}, func(class string) bool { return strings.Contains(pattern, class) })
}

// formatComplaint catches slips, and leaves the fine points of each format to the server.
func formatComplaint(format, text string) string {
	switch format {
	case "email":
		at := strings.LastIndexByte(text, '@')
		if at < 1 || at == len(text)-1 || text[0] != '"' && (strings.ContainsAny(text, " <>") || strings.Count(text, "@") > 1) {
			return "must be an email address"
		}
	case "uri":
		scheme, _, found := strings.Cut(text, ":")
		if !found || scheme == "" || strings.ContainsFunc(scheme, func(r rune) bool {
			return !unicode.IsLetter(r) && !strings.ContainsRune("0123456789+-.", r)
		}) {
			return "must be a URI, such as https://example.com"
		}
	case "date":
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return "must be a date, such as 2030-12-31"
		}
	case "date-time":
		withoutLeapSecond := strings.Replace(strings.ToUpper(text), ":59:60", ":59:59", 1)
		if _, err := time.Parse(time.RFC3339, strings.Replace(withoutLeapSecond, " ", "T", 1)); err != nil {
			return "must be a date and time, such as 2030-12-31T09:00:00Z"
		}
	}
	return ""
}

func (c *checker) numberComplaint(n *Node, number string) string {
	switch {
	case !c.doc.spend(len(n.Minimum) + len(n.Maximum) + len(n.ExclusiveMin) + len(n.ExclusiveMax)):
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

func outside(count int, least, most *int, unit string) string {
	counted := func(n int) string {
		if n == 1 {
			return "1 " + unit
		}
		return fmt.Sprintf("%d %ss", n, unit)
	}
	switch {
	case least != nil && count < *least:
		return "needs at least " + counted(*least)
	case most != nil && count > *most:
		return "takes at most " + counted(*most)
	}
	return ""
}
