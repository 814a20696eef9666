package schema

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// decimal is a JSON number, exactly: sign × 0.digits × 10^point.
type decimal struct {
	sign   int
	digits string // with no zero at either end
	point  int64
}

func parseDecimal(number string) decimal {
	unsigned, negative := strings.CutPrefix(number, "-")
	mantissa, power, _ := strings.Cut(strings.ToLower(unsigned), "e")
	exponent, _ := strconv.ParseInt(power, 10, 48) // out of range, it gives the nearest
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	d := decimal{1, strings.TrimRight(digits, "0"), exponent + int64(len(digits)-len(fraction))}
	if d.digits == "" {
		return decimal{}
	}
	if negative {
		d.sign = -1
	}
	return d
}

func (d decimal) isWhole() bool { return int64(len(d.digits)) <= d.point }

// compare orders two JSON numbers by all their digits.
func compare(a, b string) int {
	x, y := parseDecimal(a), parseDecimal(b)
	return cmp.Or(cmp.Compare(x.sign, y.sign), x.sign*cmp.Or(cmp.Compare(x.point, y.point), strings.Compare(x.digits, y.digits)))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (t *tree) number() json.Number {
	if !t.isNumber() {
		return ""
	}
	return json.Number(t.raw)
}

// count reads a length or a number of items. It is nil for anything else.
func (t *tree) count() *int {
	if !t.isNumber() {
		return nil
	}
	value, err := t.number().Float64()
	if err != nil || value < 0 || value >= 1<<31 || value != float64(int(value)) {
		return nil
	}
	return new(int(value))
}

// bounds reads a limit and its exclusive kin, which draft 4 writes as a flag.
func bounds(inclusive, exclusive *tree) (json.Number, json.Number) {
	if exclusive.isTrue() {
		return "", inclusive.number()
	}
	return inclusive.number(), exclusive.number()
}
