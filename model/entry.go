package model

// Scope is where a server or a rule is declared.
type Scope string

// The scopes. A later one wins by server name.
const (
	ScopeUser    Scope = "user"
	ScopeProject Scope = "project"
	ScopeLocal   Scope = "local"
	ScopeSession Scope = "session"
)

// Transport is how a server is reached.
type Transport string

// The transports.
const (
	TransportStdio     Transport = "stdio"
	TransportHTTP      Transport = "http"
	TransportSSE       Transport = "sse"
	TransportWebSocket Transport = "ws"
)

// Pinning says what happens when a server's definitions change.
type Pinning string

// The pinning policies. The empty value means [PinningWarn].
const (
	PinningWarn   Pinning = "warn"
	PinningStrict Pinning = "strict"
	PinningOff    Pinning = "off"
)

// ServerID identifies a server. Approvals, pins, tokens and saved answers bind to it.
type ServerID struct {
	Name   string `json:"name"`
	Scope  Scope  `json:"scope"`
	Source string `json:"source"` // the declaring file, or a label where there is none
}

// Entry is a server as written, in the standard spelling and with its variables
// unexpanded. Only this form is shown, edited or hashed.
type Entry struct {
	// Type is empty for a URL that may be Streamable HTTP or, failing that, SSE.
	Type            Transport         `json:"type,omitempty"`
	Command         string            `json:"command,omitempty"`
	Args            []string          `json:"args,omitempty"`
	Env             map[string]string `json:"env,omitempty"`
	Cwd             string            `json:"cwd,omitempty"`
	URL             string            `json:"url,omitempty"`
	Headers         map[string]string `json:"headers,omitempty"`
	HeadersHelper   string            `json:"headersHelper,omitempty"`
	OAuth           *OAuth            `json:"oauth,omitempty"`
	Timeout         Milliseconds      `json:"timeout,omitempty"` // replaces the call silence limit
	ProtocolVersion string            `json:"protocolVersion,omitempty"`
	InheritEnv      []string          `json:"inheritEnv,omitempty"`
	CAFile          string            `json:"caFile,omitempty"`
	AllowInsecure   bool              `json:"allowInsecure,omitempty"`
	TrustHints      *bool             `json:"trustHints,omitempty"` // true when nil
	Pinning         Pinning           `json:"pinning,omitempty"`
	Sandbox         *Sandbox          `json:"sandbox,omitempty"`
	AlwaysLoad      bool              `json:"alwaysLoad,omitempty"`
	Disabled        bool              `json:"disabled,omitempty"`
}

// OAuth is how a remote server's entry signs in.
type OAuth struct {
	ClientID              string   `json:"clientId,omitempty"`
	ClientSecretEnv       string   `json:"clientSecretEnv,omitempty"`
	CallbackPort          int      `json:"callbackPort,omitempty"`
	RedirectURI           string   `json:"redirectUri,omitempty"`
	Scopes                []string `json:"scopes,omitempty"`
	AuthServerMetadataURL string   `json:"authServerMetadataUrl,omitempty"`
	ClientMetadataURL     string   `json:"clientMetadataUrl,omitempty"`
	Grant                 string   `json:"grant,omitempty"` // authorization_code or client_credentials
	PrivateKeyFile        string   `json:"privateKeyFile,omitempty"`
}

// Sandbox confines a stdio server to these folders, and off the network unless it is allowed.
type Sandbox struct {
	Read    []string `json:"read,omitempty"`
	Write   []string `json:"write,omitempty"`
	Network bool     `json:"network,omitempty"`
}

// Declaration is one entry of one file.
type Declaration struct {
	ID    ServerID
	Entry Entry
	// Problem says why the entry cannot be used, and what to do.
	Problem string
	// Transient marks a server named on the command line, of which nothing is stored.
	Transient bool
}

// Launch is an entry made ready to start. It holds secrets, so it is never
// shown, stored or hashed.
type Launch struct {
	ID ServerID `json:"-"`
	// Expanded has its variables replaced and its paths made absolute. Its Cwd is always set.
	Expanded Entry `json:"-"`
	// Environ is the whole environment of the server's process and of its headersHelper.
	Environ []string `json:"-"`
	// ClientSecret is the value of the variable that oauth.clientSecretEnv names.
	ClientSecret string `json:"-"`
	// Secrets are the credentials among all these values, for masking.
	Secrets []string `json:"-"`
}
