package transport

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
)

// commandFor prepares the process of a stdio server, confined if its entry says so.
func commandFor(launch model.Launch) (*exec.Cmd, error) {
	entry := launch.Expanded
	if folder, err := os.Stat(entry.Cwd); err != nil || !folder.IsDir() {
		return nil, model.FaultUsage.Errorf("the folder %s does not exist; create it, or correct \"cwd\"", entry.Cwd)
	}
	program, err := findProgram(entry.Command, entry.Cwd, searchPath(launch.Environ))
	if err != nil {
		return nil, err
	}
	command := &exec.Cmd{
		Path: program, Args: append([]string{program}, entry.Args...), Dir: entry.Cwd,
		Env: append([]string{}, launch.Environ...), // nil would inherit everything
	}
	if entry.Sandbox != nil {
		return command, confine(command, *entry.Sandbox)
	}
	return command, nil
}

// searchPath returns the folders of the server's own PATH. Relative ones are
// left out, or a checkout could supply the program.
func searchPath(environ []string) []string {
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
