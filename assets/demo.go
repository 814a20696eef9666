package assets

import "embed"

// Demo holds the content of `patchbay demo`, below the folder "demo".
//
//go:embed demo
var Demo embed.FS
