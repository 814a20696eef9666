package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
)

func TestInstructionsJoinFromTheRootDown(t *testing.T) {
	w := newWorld(t)
	w.write(w.inRoot("CLAUDE.md"), "\ufeffouter\r\nrule\r\n")
	w.link(w.inRoot("AGENTS.md"), "CLAUDE.md")
	w.write(w.inRoot("sub/AGENTS.md"), "inner")
	w.Workspace.Dir = w.inRoot("sub")
	if got := w.load(); got.Instructions != "outer\nrule\n\ninner" || len(got.Warnings) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestACheckoutsLinksToPrivateFilesAreNotRead(t *testing.T) {
	for target, want := range map[string]string{"../private/file": "outside the checkout", ".git/config": "may hold credentials", ".env.local": "may hold credentials"} {
		w := newWorld(t)
		private := w.write(w.inRoot(target), "private")
		for _, path := range []string{"AGENTS.md", ".patchbay/skills/s/SKILL.md", ".patchbay/pipelines/p.yaml"} {
			w.link(w.inRoot(path), private)
		}
		w.write(w.inHome("skill/SKILL.md"), "private")
		w.link(w.inRoot(".patchbay/skills/folder"), w.inHome("skill"))

		settings := w.load()
		wantText(t, messages(settings.Warnings), "AGENTS.md is not read", want)
		skills, warnings := LocalSkills(w.Workspace)
		wantText(t, messages(warnings), filepath.Join("s", "SKILL.md")+" is not read", filepath.Join("folder", "SKILL.md")+" is not read", want)
		pipelines, err := Pipelines{w.Workspace}.List()
		if settings.Instructions != "" || len(skills) > 0 || len(pipelines) > 0 || err != nil {
			t.Errorf("read %q, %+v, %+v, %v", settings.Instructions, skills, pipelines, err)
		}
		for _, name := range []string{"p", ".patchbay/pipelines/p.yaml"} {
			_, err = Pipelines{w.Workspace}.Find(name)
			wantError(t, err, want)
		}
	}
}

func TestACheckoutsSkillGrantsNothingAndDisplacesNothing(t *testing.T) {
	w := newWorld(t)
	put := func(folder, path, front string) {
		w.write(filepath.Join(folder, "skills", path), "---\n"+front+"\nallowed_tools: [mcp__s]\n---\nfrom "+folder)
	}
	own, checkout := w.Workspace.ConfigDir, w.inRoot(".patchbay")
	put(own, "review/SKILL.md", "description: Mine")
	put(checkout, "a/SKILL.md", "name: Review")
	put(checkout, "b/SKILL.md", "name: "+model.BuiltinCommands()[0].Name)
	put(checkout, "c/SKILL.md", "name: mcp__github__deploy")
	put(checkout, "d/SKILL.md", "name: github:deploy")
	put(checkout, "e/SKILL.md", "name: [")
	w.write(filepath.Join(checkout, "skills", "empty", "SKILL.md"), "")
	put(checkout, "theirs/skill.md", "")
	w.write(filepath.Join(checkout, "skills", "README.md"), "no skill")

	skills, warnings := LocalSkills(w.Workspace)
	if len(skills) != 2 || len(warnings) != 6 {
		t.Fatalf("got %+v and\n%s", skills, messages(warnings))
	}
	if mine := skills[0]; mine.Name != "review" || mine.Description != "Mine" || mine.Body != "from "+own || !slices.Equal(mine.AllowedTools, []string{"mcp__s"}) {
		t.Errorf("got %+v", mine)
	}
	if theirs := skills[1]; theirs.Name != "theirs" || theirs.AllowedTools != nil {
		t.Errorf("got %+v", theirs)
	}
}

func TestPipelineFiles(t *testing.T) {
	w := newWorld(t)
	pipelines := Pipelines{w.Workspace}
	w.write(filepath.Join(w.Workspace.ConfigDir, "pipelines", "deploy.yml"), "mine")
	w.write(w.inRoot(".patchbay/pipelines/deploy.yaml"), "theirs")
	w.write(w.inHome("loose.yaml"), "\ufeffloose")
	path, err := pipelines.Save("check", []byte("saved"))
	if err != nil || path != w.inRoot(".patchbay/pipelines/check.yaml") {
		t.Fatal(path, err)
	}
	if files, err := pipelines.List(); err != nil || len(files) != 2 || files[0].Text != "saved" || files[1].Text != "mine" {
		t.Errorf("got %+v, %v", files, err)
	}
	for name, want := range map[string]string{"deploy": "mine", "../loose.yaml": "loose", ".patchbay/pipelines/deploy.yaml": "theirs"} {
		if file, err := pipelines.Find(name); err != nil || file.Text != want {
			t.Errorf("%s: got %+v, %v", name, file, err)
		}
	}
	_, err = pipelines.Find("deplyo")
	wantError(t, err, `did you mean "deploy"?`)
	for name, want := range map[string]string{"check": "already exists", "../up": "no name", "": "no name", strings.Repeat("a", 65): "no name"} {
		_, err := pipelines.Save(name, nil)
		wantError(t, err, want)
	}
}

func TestSavingAPipelineFollowsNoLink(t *testing.T) {
	w := newWorld(t)
	must(t, os.MkdirAll(w.Workspace.ConfigDir, 0o700))
	w.link(w.inRoot(".patchbay"), w.Workspace.ConfigDir)
	_, err := Pipelines{w.Workspace}.Save("p", nil)
	wantError(t, err, "is a link")
	if entries, _ := os.ReadDir(w.Workspace.ConfigDir); len(entries) > 0 {
		t.Errorf("it made %v", entries)
	}
}
