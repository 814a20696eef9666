package model

import "strings"

// Environment is a list of NAME=value, as [os.Environ] gives it. Layers take it
// as a value, so that several hosts can live in one process.
type Environment []string

// Lookup returns the last value given for name.
func (e Environment) Lookup(name string) (string, bool) {
	for i := len(e) - 1; i >= 0; i-- {
		if key, value, _ := strings.Cut(e[i], "="); key == name {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of name, or "".
func (e Environment) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// Workspace is where patchbay works and where it keeps its files. All paths are absolute.
type Workspace struct {
	Root       string // the git root, else Dir
	Dir        string // the current folder
	ConfigDir  string
	ProjectDir string // <ConfigDir>/projects/<project>: local settings and conversations
	Env        Environment
}

// Settings is the merged content of every scope.
type Settings struct {
	Model     string
	Providers map[string]Provider
	Mode      Mode // the permission mode to start in; may be empty
	Rules     []Rule
	Grants    []Grant
	Limits    Limits
	// Servers holds every declaration, hidden ones too, the weakest first.
	Servers []Declaration
	// Instructions is the text of the project's AGENTS.md.
	Instructions string
	// Warnings name what was skipped or not understood.
	Warnings []Warning
}

// API is a model wire format.
type API string

// The wire formats.
const (
	APIChat      API = "chat"
	APIResponses API = "responses"
	APIMessages  API = "messages"
)

// Provider is a model endpoint.
type Provider struct {
	API           API               `json:"api,omitempty"`
	BaseURL       string            `json:"baseUrl,omitempty"`
	APIKeyEnv     string            `json:"apiKeyEnv,omitempty"`
	Headers       map[string]string `json:"headers,omitempty"`
	CAFile        string            `json:"caFile,omitempty"`
	ContextWindow int               `json:"contextWindow,omitempty"`
	// Images says whether its models take images. Nil goes by each model's name.
	Images *bool `json:"images,omitempty"`
}

// ImportReport says what an import of other hosts' settings did, or would do.
type ImportReport struct {
	Servers  []ImportedServer `json:"servers"`
	Rules    []Rule           `json:"rules"`
	Warnings []Warning        `json:"warnings"`
}

// ImportedServer is one server found in another host's settings.
type ImportedServer struct {
	Name  string `json:"name"`
	Host  string `json:"host"`
	File  string `json:"file"`
	Scope Scope  `json:"scope"`
	// Skipped is the reason why it is not added.
	Skipped string `json:"skipped,omitempty"`
	// Lost lists what could not be carried over.
	Lost []string `json:"lost,omitempty"`
}
