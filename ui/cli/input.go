package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"
	"time"
)

// typeahead is how long input must pause before a question of consent is put.
const typeahead = 50 * time.Millisecond

// input yields the lines that are typed. Nothing is read before the first question.
func (p *Prompter) input() <-chan string {
	p.reading.Do(func() {
		p.lines = make(chan string)
		go func() {
			defer close(p.lines)
			for scanner := bufio.NewScanner(p.In); scanner.Scan(); {
				p.lines <- strings.TrimSpace(scanner.Text())
			}
		}()
	})
	return p.lines
}

// read prompts for a line. It is false at the end of input, and when the question is withdrawn.
func (p *Prompter) read(ctx context.Context, prompt string) (line string, ok bool) {
	fmt.Fprint(p.Err, prompt)
	select {
	case line, ok = <-p.input():
	case <-ctx.Done():
	}
	if !ok {
		fmt.Fprintln(p.Err)
	}
	return line, ok
}

// forgetTypeahead drops the lines that were typed before a question was shown,
// so that a "y" meant for something else agrees to nothing.
func (p *Prompter) forgetTypeahead(ctx context.Context) {
	for {
		select {
		case line, more := <-p.input():
			if !more {
				return
			} else if line != "" {
				fmt.Fprintln(p.Err, "A line that was typed before the question is ignored.")
			}
		case <-time.After(typeahead):
			return
		case <-ctx.Done():
			return
		}
	}
}
