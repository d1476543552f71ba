package workspace

import (
	"io"
	"io/fs"

	"bobbin/shared/internal/objects"
)

// File describes one entry of a tree: a file, a symbolic link or an empty folder.
// A folder that holds something has no entry of its own.
type File struct {
	Path string
	// Mode is the kind of entry, and a regular file's permissions.
	Mode fs.FileMode
	Size int64
	// Digest is the SHA-256 of the whole content, in hex. A link's content is its target.
	Digest string

	content objects.Content
}

// DefaultMode is that of a new file.
const DefaultMode fs.FileMode = 0o644

// Stored modes are POSIX st_mode values.
const (
	modePermissions = 0o777
	modeRegular     = 0o100000
	modeLink        = 0o120777
	modeFolder      = 0o040755
)

func storedMode(mode fs.FileMode) uint64 {
	switch {
	case mode.IsDir():
		return modeFolder
	case mode&fs.ModeSymlink != 0:
		return modeLink
	}
	return modeRegular | uint64(mode.Perm())
}

func (it item) file() File {
	file := File{Path: it.path, Mode: fs.FileMode(it.mode & modePermissions), Size: it.content.Size, Digest: it.content.Sum.String(), content: it.content}
	switch it.mode {
	case modeFolder:
		file.Mode |= fs.ModeDir
	case modeLink:
		file.Mode |= fs.ModeSymlink
	}
	return file
}

// IsLink reports whether the entry is a symbolic link.
func (f File) IsLink() bool { return f.Mode&fs.ModeSymlink != 0 }

// WithMode is a regular file with other permissions.
func (f File) WithMode(mode fs.FileMode) File {
	return fileItem(f.Path, storedMode(mode), f.content).file()
}

// Same reports whether two entries, either of which may be nil, have the same mode and content.
func Same(a, b *File) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Mode == b.Mode && a.content.Sum == b.content.Sum
}

// Store stores content, and returns an entry that Apply can put at any path. A folder's content is empty.
func (t Tree) Store(mode fs.FileMode, content io.Reader) (File, error) {
	stored, err := objects.Write(t.backend, content)
	return fileItem("", storedMode(mode), stored).file(), err
}

// Reader gives random access to an entry's content.
func (t Tree) Reader(file File) io.ReaderAt {
	return objects.NewReader(t.backend, file.content)
}

// Target is where a link points.
func (t Tree) Target(link File) (string, error) {
	target, err := io.ReadAll(io.NewSectionReader(t.Reader(link), 0, link.Size))
	return string(target), err
}
