package port

import (
	"io"
	"io/fs"
	"strconv"
	"time"
)

// Node is a file, folder or symbolic link of a command's private view of a workspace.
// Its methods are safe for concurrent use, follow no link, and fail with an Errno.
type Node interface {
	Stat() NodeInfo
	Chmod(permissions fs.FileMode) error
	Touch(modified time.Time) error

	// Open gives the content of a file, or the target of a link.
	Open() (Content, error)

	// Lookup and the methods after it are for folders.
	Lookup(name string) (Node, error)
	List() ([]NamedNode, error)
	// Make creates a file, a folder, or a link with a target.
	Make(name string, mode fs.FileMode, target string) (Node, error)
	// Link gives a file of the same view another name.
	Link(name string, file Node) error
	// Remove deletes a name, unless it is that of a folder which holds something.
	Remove(name string) error
	// Rename moves a name to a folder of the same view, over whatever POSIX lets it replace.
	Rename(name string, to Node, newName string) error
}

// NodeInfo describes a Node.
type NodeInfo struct {
	// ID is unique in the view. The root's is 1.
	ID       uint32
	Mode     fs.FileMode
	Size     int64
	Links    int
	Modified time.Time
}

// NamedNode is an entry of a folder.
type NamedNode struct {
	Name string
	NodeInfo
}

// Content is an open file. It outlives the file's names until it is closed.
type Content interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
}

// Errno is an error with the number that Linux gives it.
type Errno uint32 //nolint:errname // It has the name of syscall.Errno, whose numbers differ between systems.

// The errors of a Node.
const (
	ErrNotPermitted Errno = 1
	ErrNoEntry      Errno = 2
	ErrIO           Errno = 5
	ErrExists       Errno = 17
	ErrNotFolder    Errno = 20
	ErrIsFolder     Errno = 21
	ErrInvalid      Errno = 22
	ErrTooLarge     Errno = 27
	ErrNoSpace      Errno = 28
	ErrNotEmpty     Errno = 39
)

func (e Errno) Error() string { return "errno " + strconv.Itoa(int(e)) }
