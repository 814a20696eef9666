package transport

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
)

func TestMain(m *testing.M) {
	SandboxMain()
	os.Exit(m.Run())
}

func shell(script string) model.Launch {
	return model.Launch{
		Expanded: model.Entry{Command: "sh", Args: []string{"-c", script}, Cwd: "/"},
		Environ:  []string{"PATH=/usr/bin:/bin"},
	}
}

// confined reports whether a script succeeds in a sandbox.
func confined(t *testing.T, sandbox model.Sandbox, script string) bool {
	t.Helper()
	if err := SandboxAvailable(sandbox); err != nil {
		t.Skip(err)
	}
	launch := shell(script)
	launch.Expanded.Sandbox = &sandbox
	command, err := commandFor(launch)
	if err != nil {
		t.Fatal(err)
	}
	output, err := command.CombinedOutput()
	if err != nil && !strings.Contains(string(output), "ermission denied") {
		t.Fatalf("%s failed for another reason: %v: %s", script, err, output)
	}
	return err == nil
}

func TestSandboxFolders(t *testing.T) {
	writable, readable, other := t.TempDir(), t.TempDir(), t.TempDir()
	for _, folder := range []string{readable, other} {
		if err := os.WriteFile(folder+"/file", []byte("text"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sandbox := model.Sandbox{Read: []string{readable}, Write: []string{writable}}
	for script, want := range map[string]bool{
		"cd " + writable + " && mkdir a && echo 1 >a/f && ln a/f g && rm -r a": true,
		"cat " + readable + "/file >/dev/null":                                 true,
		"echo 1 >" + readable + "/file":                                        false,
		"cat " + other + "/file":                                               false,
		"touch " + other + "/new":                                              false,
	} {
		if got := confined(t, sandbox, script); got != want {
			t.Errorf("%s: allowed is %t", script, got)
		}
	}
}

func TestSoftwareInAHomeFolderGetsItsTLSSetupAndNoKeys(t *testing.T) {
	paths := software("/home/u/env/bin/node", nil)
	if !slices.Contains(paths, "/home/u/env/ssl/openssl.cnf") || slices.Contains(paths, "/home/u/env/ssl") || slices.Contains(paths, "/home/u/env") {
		t.Errorf("it may read %v", paths)
	}
}

func TestSandboxNetwork(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	for _, protocol := range []string{"tcp", "udp"} {
		script := fmt.Sprintf("bash -c ': >/dev/%s/127.0.0.1/%d'", protocol, listener.Addr().(*net.TCPAddr).Port)
		for _, network := range []bool{true, false} {
			if got := confined(t, model.Sandbox{Network: network}, script); got != network {
				t.Errorf("with network %t, connecting by %s gives %t", network, protocol, got)
			}
		}
	}
}

func TestSandboxThatCannotBeEnforcedStartsNothing(t *testing.T) {
	for _, test := range []struct {
		abi        int
		network    bool
		arch, want string
	}{{0, true, "amd64", "6.2"}, {2, true, "amd64", "6.2"}, {3, false, "arm64", "<nil>"}, {3, true, "386", "<nil>"}, {3, false, "386", "off the network"}} {
		if got := fmt.Sprint(enforceable(model.Sandbox{Network: test.network}, test.abi, test.arch)); !strings.Contains(got, test.want) {
			t.Errorf("%+v gave %s", test, got)
		}
	}
	launch := shell("true")
	launch.Expanded.Sandbox = &model.Sandbox{Write: []string{t.TempDir() + "/missing"}}
	if _, err := commandFor(launch); model.FaultOf(err) != model.FaultUsage {
		t.Errorf("a missing folder gave %v", err)
	}
}
