package lease

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"strings"
	"sync"

	"bobbin/companion/internal/durable"
	"bobbin/shared/api"
)

// content holds, by digest, what a device has sent and what its commands have written. A second copy,
// a renamed file and a rewind thus cost the device nothing. It is one file, which only grows.
type content struct {
	dir string

	mu    sync.Mutex
	file  *os.File
	size  int64
	spans map[string]*span
}

// span is the place of one content. It is whole once all of it is there, and has its digest.
type span struct {
	start, size, filled int64
	whole               bool
}

const (
	// Past trimBytes, it is emptied as soon as no command needs it. Past mostBytes, it takes no more.
	trimBytes = 2 * api.MaxWorkspaceBytes
	mostBytes = 8 * api.MaxWorkspaceBytes
)

var errNoContent = api.Errorf(api.NotFound, "The host has no content with that digest.")

// open gives nil for content that is lacking.
func (c *content) open(digest string, size int64) *io.SectionReader {
	if size == 0 {
		return io.NewSectionReader(strings.NewReader(""), 0, 0)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := c.spans[digest]; at != nil && at.whole && (size == at.size || size == anySize) {
		return io.NewSectionReader(c.file, at.start, at.size)
	}
	return nil
}

const anySize = -1

// put takes a piece any number of times, from any number of leases.
func (c *content) put(piece api.Piece) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	at, err := c.place(piece.Digest, piece.Size)
	switch end := piece.Offset + int64(len(piece.Data)); {
	case err != nil, at.whole:
		return err
	case piece.Offset < 0 || piece.Offset > at.filled || end > at.size:
		return api.Errorf(api.Invalid, "A piece must follow the one before it, and end within its content's size.")
	default:
		if _, err := c.file.WriteAt(piece.Data, at.start+piece.Offset); err != nil {
			return noRoom(err)
		}
		if at.filled = max(at.filled, end); at.filled < at.size {
			return nil
		}
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(c.file, at.start, at.size)); err != nil {
		return err
	}
	if at.whole = hex.EncodeToString(sum.Sum(nil)) == piece.Digest; !at.whole {
		delete(c.spans, piece.Digest)
		return api.Errorf(api.Corrupt, "The content does not have the digest %.64s.", piece.Digest)
	}
	return nil
}

// keep adds what a command has written, and returns its digest and size, which a terminal's processes can change until then.
func (c *content) keep(from io.Reader, most int64) (digest string, size int64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	start, err := c.grow(most)
	if err != nil {
		return "", 0, err
	}
	sum := sha256.New()
	if size, err = io.Copy(io.MultiWriter(io.NewOffsetWriter(c.file, start), sum), io.LimitReader(from, most)); err != nil {
		return "", 0, noRoom(err)
	}
	digest = hex.EncodeToString(sum.Sum(nil))
	if old := c.spans[digest]; old != nil && old.whole {
		c.size = start
	} else {
		c.spans[digest] = &span{start: start, size: size, filled: size, whole: true}
	}
	return digest, size, nil
}

func (c *content) place(digest string, size int64) (*span, error) {
	if at := c.spans[digest]; at != nil && (at.size == size || at.whole) {
		return at, nil
	}
	if size < 0 || size > api.MaxFileBytes || len(digest) != 2*sha256.Size {
		return nil, api.Errorf(api.Invalid, "Content has a SHA-256 in hex, and at most %d MiB.", api.MaxFileBytes>>20)
	}
	start, err := c.grow(size)
	if err != nil {
		return nil, err
	}
	c.spans[digest] = &span{start: start, size: size}
	return c.spans[digest], nil
}

func (c *content) grow(size int64) (start int64, err error) {
	if c.size+size > mostBytes {
		return 0, api.Errorf(api.Limit, "The host holds %d GiB for this thread, which is its limit. End the thread's jobs and terminal, which frees that.", mostBytes>>30)
	}
	if c.file == nil {
		if err := durable.MkdirAll(c.dir); err != nil {
			return 0, noRoom(err)
		}
		if c.file, err = os.CreateTemp(c.dir, "content-"); err != nil {
			return 0, noRoom(err)
		}
		c.spans = map[string]*span{}
	}
	start, c.size = c.size, c.size+size
	return start, nil
}

func noRoom(err error) error {
	return api.Errorf(api.Unavailable, "The host could not keep the files: %w.", err)
}

func (c *content) trim() {
	if c.size > trimBytes {
		c.clear()
	}
}

// clear, like trim, is for when the workspace has no user.
func (c *content) clear() {
	if c.file != nil {
		_, _ = c.file.Close(), os.Remove(c.file.Name()) // The next start deletes one that is left.
	}
	c.file, c.size, c.spans = nil, 0, nil
}
