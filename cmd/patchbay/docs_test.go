package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/patchbay-mcp/patchbay/cmd/patchbay/e2e"
	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/llm/llmtest"
	"github.com/patchbay-mcp/patchbay/model/schema"
)

func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, strings.ReplaceAll(match[1], "\\\n", " "))
	}
	return found
}

// checkUsage fails for a line whose command or flags do not exist.
func checkUsage(t *testing.T, where, script string) {
	for _, line := range regexp.MustCompile(`(?m)^ *(?:\w+=\S* )*patchbay ([^|>#\n]*)`).FindAllStringSubmatch(script, -1) {
		words, err := schema.Split(line[1])
		if err != nil {
			continue // a quoted value goes on in the next line
		}
		root := new(app).rootCommand()
		cmd, rest, err := root.Find(words)
		if err == nil {
			cmd.InitDefaultVersionFlag()
			err = cmd.ParseFlags(rest)
		}
		if err == nil {
			err = cmd.ValidateArgs(cmd.Flags().Args())
		}
		if err != nil {
			t.Errorf("%s: %s: %v", where, line[0], err)
		}
	}
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		checkUsage(t, cmd.CommandPath(), cmd.Example)
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(new(app).rootCommand())
}

// Each command in the docs parses, and each block that uses the demo's servers is run as it stands.
func TestCommandsInTheDocs(t *testing.T) {
	endpoint := llmtest.New(t, func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: "Done."} })
	ran := 0
	for path, page := range pages(t) {
		for _, script := range blocks(page, "sh") {
			if checkUsage(t, path, script); !strings.Contains(script, "demo serve") || strings.Contains(script, "patchbay inspect") {
				continue
			}
			home := e2e.NewHome(t)
			home.Env = append(home.Env, endpoint.Env(model.APIChat)...)
			if name := regexp.MustCompile("This is `(.*?)`").FindStringSubmatch(page); name != nil {
				home.Write(name[1], blocks(page, "yaml")[0])
			}
			if result := home.Finish(home.Program("sh", "-ec", script)); result.Code != 0 {
				t.Errorf("%s:\n%s%+v", path, script, result)
			}
			ran++
		}
	}
	if ran == 0 {
		t.Error("no block was run")
	}
}

func TestLinksInTheDocs(t *testing.T) {
	texts := pages(t)
	anchors := func(page string) (all []string) {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
			all = append(all, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
		}
		return all
	}
	for path, page := range texts {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(path), link[1]))
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(texts[target]), link[2]) {
				t.Errorf("%s links to %s, which is not there", path, link[0])
			}
		}
	}
}
