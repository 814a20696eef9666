package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model/schema"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

func (s shell) Edit(text, extension string, done func(string)) {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	editor := cmp.Or(strings.TrimSpace(s.env.Workspace.Env.Get("EDITOR")), fallback)
	fail := func(err error) { s.Fail(fmt.Errorf("edit with %s: %w; check $EDITOR", editor, err)) }
	words, err := schema.Split(editor)
	if err != nil {
		fail(err)
		return
	}
	kit.Async(s.env, func(context.Context) (string, error) { return writeTemporary(text, extension) }, func(path string, err error) {
		if err != nil {
			s.Fail(fmt.Errorf("make a file for the editor: %w", err))
			return
		}
		command := exec.CommandContext(s.env.Context, words[0], append(words[1:], path)...)
		s.do(tea.ExecProcess(command, func(ran error) tea.Msg {
			edited, err := os.ReadFile(path)
			_ = os.Remove(path) // at worst a private file stays in the temporary folder
			if err = cmp.Or(ran, err); err != nil {
				return continuation(func() { fail(err) })
			}
			return continuation(func() { done(strings.TrimRight(string(edited), "\r\n")) })
		}))
	})
}

func writeTemporary(text, extension string) (string, error) {
	file, err := os.CreateTemp("", "patchbay-*"+extension)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), errors.Join(err, file.Close())
}
