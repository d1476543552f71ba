package objects

import (
	"io"
	"sort"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

// reader holds a file's chunk list and the one chunk that was last read.
type reader struct {
	content Content

	mu     sync.Mutex
	in     unpacker
	chunks []Chunk
	held   Chunk
	body   []byte
	pacer  pace.Pacer
}

// NewReader gives random access to content. It reads nothing until it is used.
func NewReader(backend Backend, content Content) io.ReaderAt {
	return &reader{content: content, in: unpacker{backend: backend}}
}

func (r *reader) ReadAt(into []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, api.Errorf(api.Invalid, "the offset %d is negative; a file starts at 0", offset)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	done := 0
	for done < len(into) {
		if offset >= r.content.Size {
			return done, io.EOF
		}
		if err := r.hold(offset); err != nil {
			return done, err
		}
		n := copy(into[done:], r.body[offset-r.held.Start:])
		done += n
		offset += int64(n)
	}
	return done, nil
}

// hold loads the chunk that covers offset.
func (r *reader) hold(offset int64) (err error) {
	if r.held.Start <= offset && offset < r.held.End {
		return nil
	}
	r.pacer.Step()
	if r.chunks == nil {
		if r.chunks, err = r.content.Chunks(r.in.backend); err != nil {
			return err
		}
	}
	chunk := r.chunks[sort.Search(len(r.chunks), func(i int) bool { return r.chunks[i].End > offset })]
	r.held = Chunk{}
	if r.body, err = r.in.chunk(chunk); err != nil {
		return err
	}
	r.held = chunk
	return nil
}

func (u *unpacker) chunk(chunk Chunk) ([]byte, error) {
	body, err := u.get(Data, chunk.ID)
	if err == nil && int64(len(body)) != chunk.End-chunk.Start {
		return nil, Damaged(chunk.ID, "has the wrong size for its file")
	}
	return body, err
}
