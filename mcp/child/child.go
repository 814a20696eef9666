// Package child finds and starts the programs that an entry names, and sees to
// it that none of them outlives patchbay.
package child

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

// Command prepares a program to run in an entry's folder, with its environment and no other.
func Command(launch model.Launch, name string, args ...string) (*exec.Cmd, error) {
	cwd := launch.Expanded.Cwd
	if folder, err := os.Stat(cwd); err != nil || !folder.IsDir() {
		return nil, model.FaultUsage.Errorf("the folder %s does not exist; create it, or correct \"cwd\"", cwd)
	}
	program, err := findProgram(name, cwd, SearchPath(launch.Environ))
	if err != nil {
		return nil, err
	}
	return &exec.Cmd{
		Path: program, Args: append([]string{program}, args...), Dir: cwd,
		Env: append([]string{}, launch.Environ...), // nil would inherit everything
	}, nil
}

// SearchPath returns the folders of the PATH in environ. Relative ones are
// left out, or a checkout could supply the program.
func SearchPath(environ []string) []string {
	var path string
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if name == "PATH" || runtime.GOOS == "windows" && strings.EqualFold(name, "PATH") {
			path = value
		}
	}
	return slices.DeleteFunc(filepath.SplitList(path), func(folder string) bool { return !filepath.IsAbs(folder) })
}

func findProgram(name, cwd string, path []string) (string, error) {
	if filepath.Base(name) == name {
		for _, folder := range path {
			if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				return program, nil
			}
		}
		return "", notFound(name, "was not found on PATH")
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(cwd, name)
	}
	program, err := exec.LookPath(name)
	if err == nil {
		return program, nil
	}
	if _, err := os.Stat(name); err != nil {
		return "", notFound(name, "was not found")
	}
	return "", model.FaultUsage.Errorf("%s is not an executable file; make it one, or name its interpreter in \"command\"", name)
}

func notFound(name, what string) error {
	if strings.Contains(name, " ") {
		return model.FaultUsage.Errorf("the program %q %s; \"command\" is the program alone, and its arguments go in \"args\"", name, what)
	}
	return model.FaultUsage.Errorf("the program %q %s; install it, or give its full path in \"command\"", name, what)
}
