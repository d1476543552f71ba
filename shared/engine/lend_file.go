package engine

import (
	"io"

	"bobbin/shared/internal/workspace"
)

// lentFile reads one version of a file. It holds the thread only for each block, so a long parse delays no turn.
type lentFile struct {
	workspace.File
	engine *Engine
	thread string
	block  []byte
	start  int64
}

const lentBlockBytes = 256 << 10

func (e *Engine) lendFile(thread, name string) (*lentFile, error) {
	lent := &lentFile{engine: e, thread: thread}
	err := e.withFiles(thread, func(tree workspace.Tree) (err error) {
		lent.File, err = tree.Stat(name)
		return err
	})
	return lent, err
}

func (f *lentFile) ReadAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) && err == nil {
		switch at := offset + int64(n); {
		case at < 0 || at >= f.Size:
			err = io.EOF
		case at >= f.start && at < f.start+int64(len(f.block)):
			n += copy(into[n:], f.block[at-f.start:])
		default:
			err = f.engine.withFiles(f.thread, func(tree workspace.Tree) error {
				block := make([]byte, min(f.Size-at, lentBlockBytes))
				_, err := io.ReadFull(io.NewSectionReader(tree.Reader(f.File), at, f.Size-at), block)
				if err == nil {
					f.block, f.start = block, at
				}
				return err
			})
		}
	}
	return n, err
}
