package provider

import "cmp"

// Limits bound what one call holds in memory. Zero means the default.
type Limits struct {
	// ReadBytes is the largest file that is read whole. Streams have no limit.
	ReadBytes int64
	// EditBytes is the largest file that is edited or patched.
	EditBytes int64
	// FolderEntries is the most entries of a folder that is listed.
	FolderEntries int
	// ReferencePaths is the most paths that [FS.Complete] searches.
	ReferencePaths int
}

// DefaultLimits are about what DSH can take: its longest string has 512 MiB.
var DefaultLimits = Limits{ReadBytes: 512 << 20, EditBytes: 256 << 20, FolderEntries: 250_000, ReferencePaths: 500_000}

func (l Limits) orDefaults() Limits {
	return Limits{
		ReadBytes:      cmp.Or(l.ReadBytes, DefaultLimits.ReadBytes),
		EditBytes:      cmp.Or(l.EditBytes, DefaultLimits.EditBytes),
		FolderEntries:  cmp.Or(l.FolderEntries, DefaultLimits.FolderEntries),
		ReferencePaths: cmp.Or(l.ReferencePaths, DefaultLimits.ReferencePaths),
	}
}

func (f *FS) limits() Limits { return f.providers.config.Limits }
