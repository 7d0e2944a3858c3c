// Package files moves bytes and metadata to and from a machine. It knows
// nothing of text, guards or policy. Small work goes through the resident shell
// in one round trip; large content goes over SFTP.
package files

import (
	_ "embed"

	"github.com/dshremote/dshremote/provider/internal/shell"
)

var (
	//go:embed look.sh
	lookSource string
	//go:embed snapshot.sh
	snapshotSource string
	//go:embed pin.sh
	pinSource string
	//go:embed stage.sh
	stageSource string
	//go:embed save.sh
	saveSource string
	//go:embed overwrite.sh
	overwriteSource string
	//go:embed upload.sh
	uploadSource string
	//go:embed journal.sh
	journalSource string

	// LookLibrary is what a shell needs for snapshots.
	LookLibrary = shell.Library(lookSource + snapshotSource)
	// Library is what it needs for everything.
	Library = LookLibrary + shell.Library(pinSource+stageSource+saveSource+overwriteSource+uploadSource+journalSource)
)
