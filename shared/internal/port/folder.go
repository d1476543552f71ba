package port

import (
	"context"
	"errors"
	"io"
)

var (
	// ErrNoAccess is wrapped by a Folder's errors when the user must allow its use again.
	ErrNoAccess = errors.New("access to the folder is not allowed")
	// ErrChanged is wrapped when a file is not the one that its Stamp describes.
	ErrChanged = errors.New("it changed on disk meanwhile")
)

// Folders reaches the folders on disk that the user has chosen.
type Folders interface {
	// Open begins one piece of work. It fails with ErrNoAccess unless the folder can be read and written.
	Open(ctx context.Context, id string) (Folder, error)
}

// Folder is safe for concurrent use. Paths are relative, with slashes, spelled as List gave them, and ""
// is the folder itself. No method follows a link. What is missing is fs.ErrNotExist.
type Folder interface {
	List(ctx context.Context, path string) ([]FolderEntry, error)
	// Stat describes regular files. One that is gone gets nil.
	Stat(ctx context.Context, paths []string) ([]*Stamp, error)
	Read(ctx context.Context, path string) (io.ReadCloser, error)
	// Write replaces the file that old describes, or with nil makes one, and its folders. If it is cut
	// off, an old file is whole, and a new one is missing or empty.
	Write(ctx context.Context, path string, old *Stamp, content io.Reader) error
	// Remove deletes the file that old describes, or with nil an empty folder.
	Remove(ctx context.Context, path string, old *Stamp) error
	Close() error
}

// FolderEntry is one name in a folder. One that is neither a file nor a folder is a link or a device.
type FolderEntry struct {
	Name   string `json:"name"`
	File   bool   `json:"file,omitempty"`
	Folder bool   `json:"folder,omitempty"`
	// Executable counts only when a file first enters a workspace.
	Executable bool `json:"executable,omitempty"`
}

// Stamp changes when a file does, unless that is within the same tick of the disk's clock.
type Stamp struct {
	Size int64 `json:"size"`
	// Modified is in Unix milliseconds.
	Modified int64 `json:"modified"`
}
