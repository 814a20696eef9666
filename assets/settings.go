package assets

import _ "embed"

// SettingsSchema is the JSON Schema of a settings file.
//
//go:embed settings.schema.json
var SettingsSchema []byte
