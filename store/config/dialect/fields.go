package dialect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/store/config/jsonc"
)

// field is a key that an object may have.
type field struct {
	name    string
	read    reader
	aliases []string
}

// reader stores a value, or says what is wrong with it.
type reader func(jsonc.Node) error

type fields []field

func key(name string, read reader, aliases ...string) field { return field{name, read, aliases} }

// sameKey compares keys without regard to letter case, _ and -.
func sameKey(a, b string) bool {
	for {
		a, b = strings.TrimLeft(a, "_-"), strings.TrimLeft(b, "_-")
		if a == "" || b == "" {
			return a == b
		}
		if a[0] != b[0] && !strings.EqualFold(a[:1], b[:1]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
}

func (f fields) find(name string) (field, bool) {
	for _, candidate := range f {
		if sameKey(candidate.name, name) || slices.ContainsFunc(candidate.aliases, func(alias string) bool { return sameKey(alias, name) }) {
			return candidate, true
		}
	}
	return field{}, false
}

// fault is a value that cannot be used.
type fault struct {
	at    jsonc.Node
	keys  []string
	cause string
}

func (f *fault) Error() string {
	return strings.TrimSpace(safe.Line(strings.Join(f.keys, ".")) + " " + f.cause)
}

func mismatch(node jsonc.Node, wanted string) error {
	return &fault{at: node, cause: fmt.Sprintf("must be %s, not %s", wanted, node.Describe())}
}

// under says that err lies in the member of this name.
func under(name string, err error) error {
	if inner, ok := err.(*fault); ok { //nolint:errorlint // readers never wrap a fault
		inner.keys = slices.Insert(inner.keys, 0, name)
	}
	return err
}

// object reads the known members of an object, and notes the others. A null
// member is as good as none. It returns the first fault, after reading the rest.
func (f fields) object(notes *[]string, context string) reader {
	return func(node jsonc.Node) (first error) {
		if !node.IsObject() {
			return mismatch(node, "an object")
		}
		for name, member := range node.Members() {
			if known, ok := f.find(name); !ok {
				*notes = append(*notes, f.unknown(context, name, member)...)
			} else if !member.IsNull() {
				if err := known.read(member); first == nil {
					first = under(name, err)
				}
			}
		}
		return first
	}
}

// unknown words the note on a key that is not read. Remarks and empty values need none.
func (f fields) unknown(context, name string, value jsonc.Node) []string {
	suggestion := f.nearest(name)
	isRemark := name == "" || strings.ContainsAny(name[:1], "$/#_") || slices.Contains([]string{"comment", "description"}, strings.ToLower(name))
	switch note := Ignored(context + name); {
	case isRemark, suggestion == "" && value.IsEmpty():
		return nil
	case suggestion == "":
		return []string{note}
	default:
		return []string{fmt.Sprintf("%s; did you mean %q?", note, suggestion)}
	}
}

// Ignored is the note on an unknown key that resembles no known one.
func Ignored(key string) string { return fmt.Sprintf("unknown key %q is ignored", safe.Clip(key, 80)) }

func (f fields) nearest(name string) string {
	names := make([]string, len(f))
	for i, known := range f {
		names[i] = known.name
	}
	return Nearest(name, names)
}

func text[T ~string](into *T) reader {
	return func(node jsonc.Node) error {
		value, ok := node.Scalar()
		if !ok {
			return mismatch(node, "a string")
		}
		*into = T(value)
		return nil
	}
}

func oneOf[T ~string](into *T, choices ...T) reader {
	return func(node jsonc.Node) error {
		value, _ := node.Scalar()
		i := slices.IndexFunc(choices, func(choice T) bool { return sameKey(string(choice), strings.TrimSpace(value)) })
		if i < 0 {
			return &fault{at: node, cause: fmt.Sprintf("must be one of %q", choices)}
		}
		*into = choices[i]
		return nil
	}
}

func flag(store func(bool)) reader {
	return func(node jsonc.Node) error {
		value, _ := node.Scalar()
		if !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") {
			return mismatch(node, "true or false")
		}
		store(strings.EqualFold(value, "true"))
		return nil
	}
}

func boolean(into *bool) reader { return flag(func(value bool) { *into = value }) }

func number[T ~int | ~int64](into *T, least, most T) reader {
	return func(node jsonc.Node) error {
		written, _ := node.Scalar()
		value, err := strconv.ParseFloat(written, 64)
		if err != nil || value != math.Trunc(value) || value < float64(least) || value > float64(most) {
			return &fault{at: node, cause: fmt.Sprintf("must be a whole number from %d to %d", least, most)}
		}
		*into = T(value)
		return nil
	}
}

func list(into *[]string) reader {
	return func(node jsonc.Node) error {
		if !node.IsArray() {
			return mismatch(node, "a list of strings")
		}
		for _, item := range node.Items() {
			value, ok := item.Scalar()
			if !ok {
				return &fault{at: item, cause: "must hold only strings, not " + item.Describe()}
			}
			*into = append(*into, value)
		}
		return nil
	}
}

func table(into *map[string]string) reader {
	return each(func(name string, member jsonc.Node) error {
		value, ok := member.Scalar()
		if !ok {
			return mismatch(member, "a string")
		}
		if *into == nil {
			*into = map[string]string{}
		}
		(*into)[name] = value
		return nil
	})
}

// each reads an object whose members have names of the user's choice.
func each(read func(name string, member jsonc.Node) error) reader {
	return func(node jsonc.Node) error {
		if !node.IsObject() {
			return mismatch(node, "an object")
		}
		for name, member := range node.Members() {
			if member.IsNull() {
				continue
			}
			if err := read(name, member); err != nil {
				return under(name, err)
			}
		}
		return nil
	}
}
