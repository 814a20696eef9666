package transport

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	kernel "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"github.com/patchbay-mcp/patchbay/mcp/child"
	"github.com/patchbay-mcp/patchbay/model"
)

// sandboxArgument marks the run of patchbay that confines itself and then becomes the server.
const sandboxArgument = "--confine-and-exec"

// SandboxAvailable returns nil if this machine can enforce the sandbox, and otherwise why not.
func SandboxAvailable(sandbox model.Sandbox) error {
	abi, _ := kernel.LandlockGetABIVersion() // an error means none
	return enforceable(sandbox, abi, runtime.GOARCH)
}

func enforceable(sandbox model.Sandbox, abi int, arch string) error {
	switch _, _, known := socketCalls(arch); {
	case abi < 3: // before it, any file can be truncated
		return model.FaultUsage.Errorf("the sandbox needs Landlock of Linux 6.2 or later, which this kernel does not offer; " +
			"use a newer kernel with Landlock on, or remove \"sandbox\" to run the server unconfined")
	case !known && !sandbox.Network:
		return model.FaultUsage.Errorf("the sandbox cannot keep a server off the network on %s; set \"network\": true in it, or run the server in a container", arch)
	}
	return nil
}

// confine has the command start through [SandboxMain], because Landlock restricts only its caller.
func confine(command *exec.Cmd, sandbox model.Sandbox) error {
	if err := SandboxAvailable(sandbox); err != nil {
		return err
	}
	for _, path := range slices.Concat(sandbox.Read, sandbox.Write) {
		if _, err := os.Stat(path); err != nil {
			return model.FaultUsage.Errorf("the sandbox names %s, which does not exist; create it, or correct \"sandbox\"", path)
		}
	}
	sandbox.Read = slices.Concat(sandbox.Read, software(command.Path, child.SearchPath(command.Env)))
	sandbox.Write = slices.Concat(sandbox.Write, []string{"/dev/null", "/dev/zero", "/dev/full"})
	rules, err := json.Marshal(sandbox)
	command.Path = "/proc/self/exe" // which outlasts an upgrade of the file
	command.Args = append([]string{"patchbay", sandboxArgument, string(rules)}, command.Args...)
	return err
}

// software lists what a program must read in order to run at all: the system,
// the programs on its PATH with their libraries, and its own installation.
func software(program string, path []string) []string {
	paths := []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/proc", "/sys",
		"/run/systemd/resolve", "/dev/random", "/dev/urandom", program,
	}
	file, _ := filepath.EvalSymlinks(program) // it has just been found
	for _, folder := range append(path, filepath.Dir(program), filepath.Dir(file)) {
		if filepath.Base(folder) == "bin" {
			// Only these files of ssl, since such a folder may also hold keys.
			for _, beside := range []string{"bin", "lib", "pyvenv.cfg", "ssl/openssl.cnf", "ssl/cert.pem", "ssl/cacert.pem"} {
				paths = append(paths, filepath.Join(folder, "..", beside))
			}
		}
	}
	if above, _, inside := strings.Cut(file, "/node_modules/"); inside {
		paths = append(paths, above+"/node_modules")
	}
	return paths
}

// SandboxMain must be the first thing that main does. In a process started to
// confine a server it does not return; in any other it does nothing.
func SandboxMain() {
	if len(os.Args) < 4 || os.Args[1] != sandboxArgument {
		return
	}
	runtime.LockOSThread() // the socket filter holds for one thread
	var sandbox model.Sandbox
	err := json.Unmarshal([]byte(os.Args[2]), &sandbox)
	if err == nil {
		err = restrict(sandbox)
	}
	if err == nil {
		err = syscall.Exec(os.Args[3], os.Args[3:], os.Environ())
	}
	fmt.Fprintf(os.Stderr, "patchbay cannot run %s in the sandbox: %v\n", os.Args[3], err)
	os.Exit(126)
}

// restrict enforces at least what [SandboxAvailable] promises, and what more the kernel can.
func restrict(sandbox model.Sandbox) error {
	if err := SandboxAvailable(sandbox); err != nil {
		return err
	}
	rules := slices.Concat(
		pathRules(sandbox.Read, landlock.ROFiles, landlock.RODirs),
		pathRules(sandbox.Write, landlock.RWFiles, func(paths ...string) landlock.FSRule {
			return landlock.RWDirs(paths...).WithRefer().WithResolveUnix()
		}),
	)
	config := landlock.V10.BestEffort()
	config.HandledAccessNet = 0 // the socket filter sees to that
	if err := config.Restrict(rules...); err != nil || sandbox.Network {
		return err
	}
	return forbidNetwork()
}

func pathRules(paths []string, file, folder func(...string) landlock.FSRule) (rules []landlock.Rule) {
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err != nil:
		case info.IsDir():
			rules = append(rules, folder(path))
		default:
			rules = append(rules, file(path))
		}
	}
	return rules
}
