package dshremote

import (
	_ "embed"
	"encoding/json"
	"sync"
)

//go:embed package.json
var manifest []byte

// Version is that of the plugin's package, so that the two agree however the program was built.
func Version() string { return version() }

var version = sync.OnceValue(func() string {
	var fields struct{ Version string }
	_ = json.Unmarshal(manifest, &fields) // npm reads the same file, and fails first.
	return fields.Version
})
