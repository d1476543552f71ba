package port

import (
	"context"
	"io"
	"io/fs"
)

// Copier is a Runner whose commands work on a copy of their files, as it cannot reach them on demand.
type Copier interface {
	Runner
	// Copy sets aside a copy for one command: a new one, or one that the thread has used before.
	Copy(ctx context.Context, command Command) (Copy, error)
}

// Copy is a folder that holds a workspace's files. Its methods are called one at a time:
// before and after its command runs, and at the prompts of a terminal.
type Copy interface {
	// State names the files that it was last given, and the paths at which it has changed since. A new copy gives "".
	State() (version string, changed []string)
	// Update makes it another version, given the entries that may differ. Those that are gone come first.
	Update(ctx context.Context, version string, entries []CopyEntry) error
	// Changes gives take what has changed since the last call: first what is gone, and then each folder before its content.
	Changes(ctx context.Context, take func(CopyEntry) error) error
	// Close gives it back. Unless it is sound, no other command may get it.
	Close(sound bool)
}

// CopyEntry is what is at one path of a Copy. The folders above it go without saying.
type CopyEntry struct {
	Path string
	// Gone means that nothing is at the path, or below it. The other fields are then empty.
	Gone bool
	Mode fs.FileMode
	Size int64
	// Digest is the content's SHA-256 in hex. Changes may leave it out.
	Digest string
	// Open gives a file's content, or a link's target, until the call that passed the entry returns.
	Open func() io.Reader
}

// Unconfined is a Runner that may have no sandbox. The user is then asked before each command.
type Unconfined interface {
	// NoSandbox says why there is none, in a clause. It is empty if there is one.
	NoSandbox() string
}

// Forwarder is a Copy whose command's ports can be reached from its computer.
type Forwarder interface {
	// Forward returns the URL at which a port is offered until the command ends, in place of any other. 0 offers none.
	Forward(ctx context.Context, port int) (url string, err error)
}
