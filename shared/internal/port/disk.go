// Package port holds the interfaces through which the core reaches the world.
// Package engine publishes them under the same names.
package port

import (
	"errors"
	"io"
)

// ErrDiskFull is wrapped by any Disk or File error whose cause is a lack of room.
var ErrDiskFull = errors.New("storage is full")

// Disk is one flat folder that the engine owns alone. Names are made of ASCII
// letters, digits, dots and hyphens. The engine never opens a file twice at once,
// and uses each File from one goroutine at a time.
type Disk interface {
	// Open opens a file to read and write. Without create, a missing file is fs.ErrNotExist.
	Open(name string, create bool) (File, error)
	// Size is the size of a file, open or not. A missing one is fs.ErrNotExist.
	Size(name string) (int64, error)
	// Remove durably deletes a closed file. A missing one is no error.
	Remove(name string) error
	// List names every file, in any order.
	List() ([]string, error)
}

// File is an open file of a Disk.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	// Sync returns once the file's existence, size and content would survive a crash.
	Sync() error
}
