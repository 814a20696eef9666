package names

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPlainNamesStayPlain(t *testing.T) {
	prefix := Servers([]string{"my-server", "other"})["my-server"]
	if got := Items("my-server", prefix, []string{"admin.users.list"})["admin.users.list"]; got != (Public{Name: "mcp__my_server__admin_users_list"}) {
		t.Errorf("got %+v", got)
	}
}

func TestImitatingADigestTakesNoName(t *testing.T) {
	prefix := Public{Name: "mcp__s"}
	before := Items("s", prefix, []string{"a.b", "a-b"})
	imitation := strings.TrimPrefix(before["a.b"].Name, "mcp__s__")
	after := Items("s", prefix, []string{"a.b", "a-b", imitation})
	if after["a.b"] != before["a.b"] || after[imitation].Name == before["a.b"].Name || !after[imitation].Clash {
		t.Errorf("before %v, after %v", before, after)
	}
}

func TestNamesAreValidUniqueAndOrderFree(t *testing.T) {
	valid := regexp.MustCompile(`^[A-Za-z0-9_]{1,64}$`)
	awkward := rapid.SliceOfN(rapid.OneOf(rapid.StringOfN(rapid.RuneFrom([]rune("ab_-.天气")), 0, 4, -1), rapid.StringMatching(`a{45,70}[bc]`)), 1, 6)
	rapid.Check(t, func(t *rapid.T) {
		servers, items := awkward.Draw(t, "servers"), awkward.Draw(t, "items")
		prefixes, seen := Servers(servers), map[string]bool{}
		slices.Reverse(servers)
		if !maps.Equal(prefixes, Servers(servers)) {
			t.Fatal("the order of the servers matters")
		}
		for server, prefix := range prefixes {
			for _, public := range Items(server, prefix, items) {
				if got, _ := Prefix(public.Name); !valid.MatchString(public.Name) || seen[public.Name] || got != prefix.Name {
					t.Fatalf("%q of %q is invalid, taken, or splits at %q", public.Name, server, got)
				}
				seen[public.Name] = true
			}
		}
	})
}

func TestMatchAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, name := rapid.StringMatching(`[ab*]{0,6}`).Draw(t, "pattern"), rapid.StringMatching(`[ab]{0,6}`).Draw(t, "name")
		if want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(name); Match(pattern, name) != want {
			t.Fatalf("Match(%q, %q) is not %v", pattern, name, want)
		}
	})
}
