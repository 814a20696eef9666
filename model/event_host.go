package model

// Warning is something that went wrong and did not stop the work.
type Warning struct {
	Code   string `json:"code"`
	Server string `json:"server"`
	// Message names its subject, the cause and the next step.
	Message string `json:"message"`
	// Detail is longer text to show on demand, such as a diff.
	Detail string `json:"detail,omitempty"`
}

// CatalogChanged says that a server's offer has changed.
type CatalogChanged struct {
	// Server is empty when the local skills changed.
	Server    string `json:"server"`
	Tools     int    `json:"tools"`
	Resources int    `json:"resources"`
	Prompts   int    `json:"prompts"`
	Skills    int    `json:"skills"`
	// Added and Removed are public names. They are empty for a server's first offer.
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	// Catalog is the whole catalogue after the change.
	Catalog *Catalog `json:"-"`
}

// ResourceUpdated says that a watched resource has changed.
type ResourceUpdated struct {
	Server string `json:"server"`
	URI    string `json:"uri"`
}

// SettingsChanged says that [Host.Settings] has a new value.
type SettingsChanged struct{}

func (ServerStatus) eventType() string    { return "server" }
func (Warning) eventType() string         { return "warning" }
func (CatalogChanged) eventType() string  { return "catalog" }
func (ResourceUpdated) eventType() string { return "resource" }
func (SettingsChanged) eventType() string { return "settings" }
