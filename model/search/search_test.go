package search_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/search"
)

func tool(server, name, description, schema string) *model.Tool {
	return &model.Tool{Name: "mcp__" + server + "__" + name, Server: server, Tool: name, Description: description, InputSchema: []byte(schema)}
}

func sample() *search.Index {
	return search.New([]*model.Tool{
		tool("tracker", "list_issue_comments", "Lists the comments of an issue, after list_issues has found it.", `{}`),
		tool("tracker", "list_issues", "Pages through all that is open in GitHub, sorted and filtered as you wish.", `{}`),
		tool("net", "startHTTPServer", "Begins to listen.", `{"properties":{"portNumber":{"type":"integer"}}}`),
		tool("sky", "forecast", "查询城市的天气预报", `{"properties":{"unit":{"enum":["kelvin"],"description":"\u6e29\u5ea6"}}}`),
		tool("rail", "tickets", "查询火车票，明天出发，空气清新", `{}`),
		tool("disk", "copy", "Duplicates directories. Größe bleibt.", `{}`),
		tool("disk", "remove", "Undoes a copy.", `not JSON "`),
	})
}

func TestSearchPutsTheRightToolFirst(t *testing.T) {
	index := sample()
	for query, want := range map[string]string{
		"list_issues":                    "list_issues",
		"List Issues":                    "list_issues",
		"mcp__tracker__list_issues":      "list_issues",
		"comments: use `list_issues` ok": "list_issues",
		"commenting":                     "list_issue_comments",
		"github":                         "list_issues",
		"http server":                    "startHTTPServer",
		"port":                           "startHTTPServer",
		"kelvin":                         "forecast",
		"温度":                             "forecast",
		"天气":                             "forecast",
		"买票":                             "tickets",
		"rail":                           "tickets",
		"foreca":                         "forecast",
		"duplicating a directory":        "copy",
		"dupl something":                 "copy",
		"the forecaster's view":          "forecast",
		"portnumbers please":             "startHTTPServer",
		"copies":                         "copy",
		"GRÖßE":                          "copy",
	} {
		if hits := index.Search(query, 3); len(hits) == 0 || hits[0].Tool != want {
			t.Errorf("%q does not put %s first: %v", query, want, hits)
		}
	}
}

func TestSearchFindsNothingInNothing(t *testing.T) {
	for _, query := range []string{"", " ", "?!", "zebra", "integer", "properties"} {
		if hits := sample().Search(query, 5); len(hits) > 0 {
			t.Errorf("%q finds %s", query, hits[0].Name)
		}
	}
	if search.New(nil).Search("copy", 5) != nil || sample().Search("copy", 0) != nil || sample().Search("copy", -1) != nil {
		t.Error("no tools, or no room, gave hits")
	}
}

func TestALimitOnlyCutsTheRanking(t *testing.T) {
	text := rapid.StringMatching(`((red|green|blue|Tall|天|气)[ _]?){0,6}`)
	rapid.Check(t, func(t *rapid.T) {
		var tools []*model.Tool
		for _, description := range rapid.SliceOfN(text, 0, 40).Draw(t, "descriptions") {
			tools = append(tools, tool("s", text.Draw(t, "name"), description, `{}`))
		}
		query, limit := text.Draw(t, "query"), rapid.IntRange(1, 8).Draw(t, "limit")
		all := search.New(tools).Search(query, len(tools))
		if got := search.New(tools).Search(query, limit); !slices.Equal(got, all[:min(limit, len(all))]) {
			t.Fatalf("the best %d are not the start of the whole ranking", limit)
		}
	})
}

func FuzzSearch(f *testing.F) {
	f.Add("getURLs天气ー", `{"a\"":{"description":"\ud800 b\\"}`)
	f.Add("\xffÉÉcole", `"`)
	f.Fuzz(func(t *testing.T, name, text string) {
		named := tool("s", name, text, text)
		hits := search.New([]*model.Tool{named}).Search(name, 1)
		if name != "" && name == strings.TrimSpace(name) && !slices.Equal(hits, []*model.Tool{named}) {
			t.Fatal("a tool is not found by its name")
		}
	})
}

func TestANameThatTheQueryCoversGoesFirst(t *testing.T) {
	index := search.New([]*model.Tool{
		tool("s", "get_user_token", "Gets a user's token.", `{}`),
		tool("s", "get_user", "Gives the profile of somebody who has an account here.", `{}`),
		tool("s", "ping", "Checks the line.", `{}`),
	})
	if hits := index.Search("get that user", 1); hits[0].Tool != "get_user" {
		t.Errorf("%s is first", hits[0].Tool)
	}
}
