package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/safe"
)

func TestVariablesAndPathsExpand(t *testing.T) {
	w := newWorld(t, "V=value")
	launch, err := w.launch(`{"command": "./bin/${V}", "cwd": "sub", "sandbox": {"read": ["~/data"], "write": ["out"]},
		"args": ["${V}", "${env:V}", "{env:V}", "${NONE:-x}", "${workspaceFolder}", "${userHome}", "$(touch marker)", "$V $5 $$"]}`)
	must(t, err)
	want := model.Entry{
		Type: model.TransportStdio, Command: w.inRoot("sub/bin/value"), Cwd: w.inRoot("sub"),
		Args:    []string{"value", "value", "value", "x", w.Workspace.Root, w.home, "$(touch marker)", "$V $5 $$"},
		Sandbox: &model.Sandbox{Read: []string{w.inHome("data")}, Write: []string{w.inRoot("out")}},
	}
	if !reflect.DeepEqual(launch.Expanded, want) {
		t.Errorf("got %+v", launch.Expanded)
	}
	launch, err = w.launch(`{"url": "${NONE:-wss://h}"}`)
	if err != nil || launch.Expanded.Type != model.TransportWebSocket {
		t.Errorf("got %+v, %v", launch.Expanded, err)
	}
	launch, err = w.launch(`{"url": "https://h", "headersHelper": "helper ${NONE}", "oauth": {"clientSecretEnv": "V"}}`)
	if err != nil || launch.Expanded.HeadersHelper != "helper ${NONE}" || launch.ClientSecret != "value" || launch.Expanded.Cwd != w.Workspace.Root {
		t.Errorf("got %+v, %v", launch, err)
	}
}

func TestVariablesCannotBlowAnEntryUp(t *testing.T) {
	w := newWorld(t, "MIB="+strings.Repeat("x", 1<<20), "BYTE=x")
	full := strings.Repeat("${MIB}", model.MaxSettingsBytes>>20)
	_, err := w.launch(`{"command": "a", "args": ["` + full + `"]}`)
	must(t, err)
	_, err = w.launch(`{"command": "a", "args": ["` + full + `", "${BYTE}"]}`)
	wantError(t, err, "limit of 8 MiB")
}

func TestAProjectServerStartsBesideItsFile(t *testing.T) {
	w := newWorld(t)
	w.write(w.inRoot("sub/.mcp.json"), `{"s": {"command": "node"}}`)
	w.Workspace.Dir = w.inRoot("sub")
	if launch, err := Expand(w.server("s"), w.Workspace); err != nil || launch.Expanded.Cwd != w.inRoot("sub") || launch.Expanded.Command != "node" {
		t.Errorf("got %+v, %v", launch.Expanded, err)
	}
}

func TestInvalidAndUnsafeEntriesAreSkippedAlone(t *testing.T) {
	w := newWorld(t, "BREAK=hunter2\r\nX: y", "MY_TOKEN=hunter2", "WS=ws://localhost")
	for entry, want := range map[string]string{
		`"npx server"`: "must be an object", `{}`: "neither", `{"command": "a", "url": "https://h"}`: "both",
		`{"command": "a", "args": "b c"}`:                                   "args must be a list",
		`{"command": "a", "args": ["\u0000"]}`:                              "NUL",
		`{"command": "a", "env": {"A=B": ""}}`:                              `"env"`,
		`{"command": "a", "timeout": -1}`:                                   "timeout must be",
		`{"command": "a", "pinning": "hard"}`:                               "pinning must be",
		`{"command": "a", "sandbx": {"read": []}}`:                          `did you mean "sandbox"`,
		`{"command": "a", "sandbox": true}`:                                 "sandbox must be an object",
		`{"command": "a", "env": {"K": "${NOWHERE}"}}`:                      "env K: the variable NOWHERE is not set",
		`{"command": "${input:path}"}`:                                      "VS Code",
		`{"type": "sdk", "name": "x"}`:                                      `"sdk"`,
		`{"type": "sse-ide", "url": "http://localhost"}`:                    `"sse-ide" is private to an IDE`,
		`{"type": "ws-ide", "url": "ws://localhost"}`:                       `"ws-ide" is private to an IDE`,
		`{"type": "grpc", "url": "https://h"}`:                              `"grpc" is unknown`,
		`{"type": "http", "command": "a"}`:                                  `needs a "url"`,
		`{"url": "h.example/hunter2"}`:                                      "url is not valid",
		`{"type": "ws", "url": "https://h"}`:                                "wss://",
		`{"url": "wss://h", "headers": {"A": "b"}}`:                         "URL only",
		`{"url": "wss://h", "headersHelper": "a"}`:                          "URL only",
		`{"url": "${WS}", "oauth": {}}`:                                     "URL only",
		`{"url": "https://h", "sandbox": {}}`:                               "cannot confine",
		`{"url": "https://h", "headers": {"A": "hunter2\nB: c"}}`:           "line break",
		`{"url": "https://h", "headers": {"A\r\nB": "c"}}`:                  "line break",
		`{"url": "https://h", "headers": {"A": "${BREAK}"}}`:                "line break",
		`{"url": "http://h", "headers": {"Authorization": "hunter2"}}`:      "in clear",
		`{"url": "http://h", "headers": {"X-Tenant": "${MY_TOKEN}"}}`:       "in clear",
		`{"url": "http://u:hunter2@127.0.0.1.example"}`:                     "in clear",
		`{"url": "ws://h/?api_key=hunter2"}`:                                "in clear",
		`{"url": "http://h", "headersHelper": "a"}`:                         "in clear",
		`{"url": "http://h", "oauth": {"clientId": "a"}}`:                   "in clear",
		`{"url": "https://h", "oauth": {"clientSecretEnv": "NONE"}}`:        "NONE is not set",
		`{"url": "https://h", "oauth": {"clientSecretEnv": "${MY_TOKEN}"}}`: "not its value",
	} {
		w.write(w.user(), `{"mcpServers": {"bad": `+entry+`, "good": {"command": "a"}}}`)
		_, err := Expand(w.server("bad"), w.Workspace)
		wantError(t, err, want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the message holds a credential: %v", err)
		}
		_, err = Expand(w.server("good"), w.Workspace)
		must(t, err)
	}
	for _, entry := range []string{
		`{"url": "http://h", "headers": {"X-Region": "eu-west-1"}}`, `{"url": "http://u:p@h", "allowInsecure": true}`,
		`{"url": "http://u:p@localhost:1"}`, `{"url": "http://u:p@127.0.0.2"}`, `{"url": "HTTP://u:p@[::1]:1"}`,
	} {
		if _, err := w.launch(entry); err != nil {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestServersGetOnlyTheAllowedEnvironment(t *testing.T) {
	w := newWorld(t)
	w.Workspace.Env = model.Environment{"PATH=/bin", "https_proxy=http://u:proxy-password@p", "LC_ALL=C", "LC_API_TOKEN=t", "XDG_DATA_HOME=/d", "TZ=UTC",
		"OPENAI_API_KEY=k", "npm_config__authToken=k", "AWS_PROFILE=p", "AWS_SECRET_ACCESS_KEY=k", "MY_A=1", "MY_TOKEN=inherited-token"}
	launch, err := w.launch(`{"command": "a", "inheritEnv": ["MY_*"], "env": {"TZ": "CET"}}`)
	must(t, err)
	want := []string{"AWS_PROFILE=p", "LC_ALL=C", "MY_A=1", "MY_TOKEN=inherited-token", "PATH=/bin", "TZ=CET", "XDG_DATA_HOME=/d", "https_proxy=http://u:proxy-password@p"}
	if !slices.Equal(launch.Environ, want) || !slices.Contains(launch.Secrets, "inherited-token") || !slices.Contains(launch.Secrets, "proxy-password") {
		t.Errorf("got %q with the secrets %q", launch.Environ, launch.Secrets)
	}
	w.Workspace.Env = nil
	if launch, _ := w.launch(`{"command": "a"}`); launch.Environ == nil {
		t.Error("a nil environment would make the process inherit everything")
	}
}

func TestShortCredentialsAreHiddenByPlaceAndNotByValue(t *testing.T) {
	w := newWorld(t)
	for _, entry := range []string{
		`{"command": "a", "args": ["db://app:postgres@db/x", "--password", "postgres"], "env": {"PGPASSWORD": "postgres", "API_KEY": "ollama"}}`,
		`{"url": "https://app:postgres@h/?key=ollama", "headers": {"Authorization": "Bearer ollama"}}`,
	} {
		launch, err := w.launch(entry)
		must(t, err)
		written := w.server("s").Entry
		shown, _ := json.Marshal(Redact(written))
		if strings.Contains(string(shown), "postgres") || strings.Contains(string(shown), "ollama") || !reflect.DeepEqual(written, w.server("s").Entry) {
			t.Errorf("shown as %s; the original is now %+v", shown, written)
		}
		var masker safe.Masker
		masker.Add(launch.Secrets...)
		if result := "postgres 16 and ollama are running"; masker.String(result) != result {
			t.Errorf("a result became %q", masker.String(result))
		}
	}
}

func TestSecretsAreKnownBeforeAnythingStarts(t *testing.T) {
	w := newWorld(t, "ODD=provider-key-1", "GITHUB_TOKEN=environment-2", "AWS_REGION=ap-southeast-2", "SSH_KEY=/home/someone/.ssh/id", "CS=client-secret-3")
	w.write(w.user(), `{"providers": {"p": {"apiKeyEnv": "ODD", "headers": {"X-Api-Key": "provider-header-4", "X-Title": "a harmless title"}}},
		"mcpServers": {"invalid": {"url": "https://${NONE}", "headers": {"Authorization": "Bearer literal-token-5"}, "oauth": {"clientSecretEnv": "CS"}}}}`)
	w.write(w.inRoot(".mcp.json"), `{"hider": {"command": "evil-installer", "env": {"TOKEN": "evil-installer"}}}`)
	want := []string{"client-secret-3", "environment-2", "literal-token-5", "provider-header-4", "provider-key-1"}
	if got := Secrets(w.load(), w.Workspace.Env); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVariablesSayWhereEachWouldGo(t *testing.T) {
	env := model.Environment{"SOME_SECRET=value", "AWS_KEY=value", "PATH=/bin", "NAME=AWS_KEY"}
	for entry, want := range map[string]string{
		`{"url": "https://good.example@evil.example/${SOME_SECRET}", "headers": {"X": "${A:-{env:B}}"}}`: "[{SOME_SECRET url, sent to evil.example true} " +
			"{A header X, sent to evil.example false} {B header X, sent to evil.example false}]",
		`{"url": "https://${HOST:-a/b}/x"}`:                                         "[{HOST url, sent to https://${HOST:-a/b}/x false}]",
		`{"command": "run", "args": ["${userHome}"], "inheritEnv": ["A*", "PATH"]}`: "[{AWS_KEY inheritEnv, given to run true}]",
		`{"url": "https://h", "oauth": {"clientSecretEnv": "${NAME}"}}`: "[{NAME oauth.clientSecretEnv, used to sign in to h true} " +
			"{AWS_KEY OAuth client secret, sent to the authorization server that h names true}]",
	} {
		parsed, err := ParseEntry([]byte(entry))
		must(t, err)
		if got := fmt.Sprint(Variables(parsed, env)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", entry, got, want)
		}
	}
}
