package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
)

// shell is the root as its views see it; see [kit.Shell].
type shell struct{ *Model }

func (s shell) Note(text string)       { s.note(text, false) }
func (s shell) Jump(target kit.Target) { s.jump(target) }

func (s shell) Fail(err error) {
	if err != nil {
		s.status.failure = safe.Text(err.Error())
	}
}

func (s shell) Send(command model.Command) bool {
	err := s.env.Engine.Send(command)
	s.Fail(err)
	return err == nil
}

func (s shell) Open(dialog kit.Dialog) {
	s.Close(dialog)
	s.dialogs = append(s.dialogs, dialog)
}

func (s shell) Close(dialog kit.Dialog) {
	s.dialogs = slices.DeleteFunc(s.dialogs, func(open kit.Dialog) bool { return open == dialog })
}

func (s shell) Go(work func() func()) {
	s.do(func() tea.Msg { return continuation(work()) })
}

func (s shell) After(delay time.Duration, then func()) {
	s.do(s.config.Clock.After(delay, continuation(then)))
}

func (s shell) Copy(what, text string) {
	s.do(tea.SetClipboard(text))
	s.do(func() tea.Msg {
		_ = s.config.Copy(text) // over SSH there is no system clipboard, and the terminal's does the job
		return nil
	})
	s.Note("Copied " + what)
}

func (s shell) Launch(artifact model.Artifact) {
	s.Note("Opening " + artifact.ID)
	s.Go(func() func() {
		err := s.config.Open(artifact.Path)
		return func() {
			if err != nil {
				s.Fail(fmt.Errorf("no viewer opened %s: %w; open the file yourself", artifact.Path, err))
			}
		}
	})
}
