package kit

import (
	tea "charm.land/bubbletea/v2"

	"github.com/patchbay-mcp/patchbay/model/safe"
)

// Sheet opens a dialog of scrolling text above buttons. Each action closes it, then runs.
func (e *Env) Sheet(title string, render func(width int) []string, actions ...Action) {
	s := &sheet{env: e, title: title}
	s.pager.Show(render)
	for _, action := range actions {
		run := action.Run
		action.Run = func() { e.Close(s); run() }
		s.actions = append(s.actions, action)
	}
	e.Open(s)
}

// Confirm asks before something that is hard to undo. Only y agrees. The question is made inert.
func (e *Env) Confirm(title, question, verb string, yes func()) {
	e.Sheet(title, func(width int) []string { return Wrap(safe.Text(question), width) },
		Do("y", "Yes", verb, yes), Do("n enter", "No", "no", func() {}))
}

type sheet struct {
	env        *Env
	title      string
	pager      Pager
	actions    []Action
	buttons    Buttons
	buttonsTop int
}

func (s *sheet) Title() string { return s.title }
func (s *sheet) Typing() bool  { return false }
func (s *sheet) Keys() []Group { return []Group{{s.title, true, s.actions}, s.pager.Keys(true)} }

func (s *sheet) Update(msg tea.Msg) {
	s.pager.Update(msg)
	if mouse, ok := msg.(Mouse); ok {
		s.buttons.Press(mouse.From(0, s.buttonsTop))
	}
}

func (s *sheet) Draw(width, height int) Block {
	t := s.env.Theme
	buttons := s.buttons.Draw(t, width, s.actions, -1, false)
	block := s.pager.Draw(t, width, height-len(buttons)-1)
	if position := s.pager.Position(); position != "" {
		block.Add(Spread("", t.Muted.Render(position), width))
	} else if len(s.actions) > 0 {
		block.Add(Divider)
	}
	if s.buttonsTop = len(block.Lines); len(s.actions) > 0 {
		block.Add(buttons...)
	}
	return block
}

// Prompt opens a dialog that asks for one line, starting from a value. The question is made inert.
func (e *Env) Prompt(title, question, value string, done func(answer string)) {
	p := &prompt{env: e, title: title, question: question, done: done}
	p.input.Set(value)
	e.Open(p)
}

type prompt struct {
	env             *Env
	title, question string
	input           Input
	done            func(string)
}

func (p *prompt) Title() string      { return p.title }
func (p *prompt) Typing() bool       { return true }
func (p *prompt) Update(msg tea.Msg) { p.input.Update(msg) }

func (p *prompt) Keys() []Group {
	return []Group{{p.title, true, []Action{Do("enter", "Go on", "ok", func() {
		p.env.Close(p)
		p.done(p.input.String())
	})}}}
}

func (p *prompt) Draw(width, _ int) Block {
	t := p.env.Theme
	block := Lines(Wrap(safe.Text(p.question), width)...)
	block.Append(p.input.Draw(t, width-2, true).Indent(t.Accent.Render("› "), ""))
	return block
}
