package api

import "io/fs"

// Mode is the entry's kind and permissions. One that is gone has none.
func (e LeaseEntry) Mode() fs.FileMode {
	switch e.Kind {
	case EntryFile:
		return fs.FileMode(e.Permissions).Perm()
	case EntryLink:
		return fs.ModeSymlink | fs.ModePerm
	case EntryFolder:
		return fs.ModeDir | 0o755
	case EntryGone:
		return 0
	default:
		return fs.ModeIrregular
	}
}

// NewLeaseEntry describes a path, without its content.
func NewLeaseEntry(path string, gone bool, mode fs.FileMode, size int64, digest string) LeaseEntry {
	entry := LeaseEntry{Path: []byte(path), Kind: EntryOther}
	switch {
	case gone:
		entry.Kind = EntryGone
	case mode.IsDir():
		entry.Kind = EntryFolder
	case mode.IsRegular():
		entry.Kind, entry.Permissions, entry.Size, entry.Digest = EntryFile, int(mode.Perm()), size, digest
	case mode.Type() == fs.ModeSymlink:
		entry.Kind, entry.Size, entry.Digest = EntryLink, size, digest
	}
	return entry
}
