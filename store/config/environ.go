package config

import (
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/model/names"
)

// passedOn reports whether every server gets a variable: launchers need it, and it holds no key.
func passedOn(name string) bool {
	switch name = strings.ToUpper(name); name {
	case "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TMP", "TEMP",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "UV_NATIVE_TLS",
		"NPM_CONFIG_REGISTRY", "NPM_CONFIG_CAFILE", "NPM_CONFIG_CACHE", "NPM_CONFIG_PREFIX", "YARN_REGISTRY",
		"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST",
		"UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_CACHE_DIR", "GOPROXY",
		"NVM_DIR", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "PYENV_ROOT", "JAVA_HOME", "DOTNET_ROOT",
		"DOCKER_HOST", "DOCKER_CONTEXT", "KUBECONFIG", "AWS_PROFILE", "SSH_AUTH_SOCK",
		"APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR",
		"COMSPEC", "PATHEXT", "USERNAME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "PROCESSOR_ARCHITECTURE":
		return true
	}
	return strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "XDG_")
}

func inherits(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return names.Match(envKey(glob), envKey(name)) })
}

// environ is the whole environment for the process of an expanded entry.
func environ(entry model.Entry, env model.Environment) []string {
	chosen := map[string]string{}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		// The allow-list's prefixes are open to any name, such as LC_API_TOKEN.
		if inherits(entry.InheritEnv, name) || passedOn(name) && !slices.Contains(variableSecrets(name, value), value) {
			chosen[envKey(name)] = pair
		}
	}
	for name, value := range entry.Env {
		chosen[envKey(name)] = name + "=" + value
	}
	// Never nil, which os/exec takes for "inherit everything".
	pairs := slices.AppendSeq(make([]string, 0, len(chosen)), maps.Values(chosen))
	slices.Sort(pairs)
	return pairs
}

// envKey is the form in which the system compares the names of variables.
func envKey(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

func lookupEnv(env model.Environment, name string) (string, bool) {
	for _, pair := range slices.Backward(env) {
		if key, value, _ := strings.Cut(pair, "="); envKey(key) == envKey(name) {
			return value, true
		}
	}
	return "", false
}

func getenv(env model.Environment, name string) string {
	value, _ := lookupEnv(env, name)
	return value
}

// builtIn returns the value of a name that editors define in settings.
func builtIn(w model.Workspace, name string) (string, bool) {
	switch name {
	case "workspaceFolder", "workspaceRoot":
		return w.Root, true
	case "workspaceFolderBasename":
		return filepath.Base(w.Root), true
	case "userHome":
		return homeDir(w.Env), true
	case "pathSeparator":
		return string(filepath.Separator), true
	}
	return "", false
}

// valuesIn returns the lookup for references in the settings of a workspace.
func valuesIn(w model.Workspace) func(string) (string, bool) {
	return func(name string) (string, bool) {
		if value, ok := builtIn(w, name); ok {
			return value, true
		}
		return lookupEnv(w.Env, name)
	}
}
