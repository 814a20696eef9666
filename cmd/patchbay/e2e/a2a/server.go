package a2a

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
)

// Server is a running `patchbay a2a`.
type Server struct {
	URL string
	// Token is the one that the server showed; it is empty if the environment gave one.
	Token   string
	Process *exec.Cmd

	stderr strings.Builder
	ended  chan struct{}
}

// Start runs a command, such as `patchbay a2a --listen 127.0.0.1:0`, and waits until it listens.
func Start(command *exec.Cmd) (*Server, error) {
	pipe, err := command.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	s := &Server{Process: command, ended: make(chan struct{})}
	lines := bufio.NewReader(pipe)
	for s.URL == "" {
		line, err := lines.ReadString('\n')
		if s.stderr.WriteString(line); err != nil {
			return nil, errors.Join(fmt.Errorf("the server did not start: %s", &s.stderr), command.Wait())
		}
		if token, ok := strings.CutPrefix(line, "Token: "); ok {
			s.Token = strings.TrimSpace(token)
		} else if url, ok := strings.CutPrefix(line, "Serving A2A at "); ok {
			s.URL = strings.TrimSpace(url)
		}
	}
	go func() {
		defer close(s.ended)
		_, _ = io.Copy(&s.stderr, lines)
	}()
	return s, nil
}

// Stop sends SIGTERM, waits for the end, and returns all that the server wrote to stderr.
func (s *Server) Stop() (stderr string, err error) {
	if s.Process.ProcessState == nil {
		if s.Process.Process.Signal(syscall.SIGTERM) != nil {
			_ = s.Process.Process.Kill() // Windows has no such signal
		}
		<-s.ended
		err = s.Process.Wait()
	}
	return s.stderr.String(), err
}
