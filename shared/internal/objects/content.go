package objects

import (
	"crypto/sha256"
	"encoding/binary"
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

const (
	maxInlineBytes = 16 << 10
	minChunkBytes  = 4 << 10
	maxChunkBytes  = 64 << 10
	// A list is a run of entries: a chunk's size less one, in two bytes, big-endian, and its digest.
	listEntryBytes = 2 + sha256.Size
)

// Content refers to the bytes of one file.
type Content struct {
	Size int64
	// Sum is the SHA-256 of the whole. It also names the only object of a small file.
	Sum Digest
	// List names the chunk list, if the file is Chunked.
	List Digest
}

// Chunked reports whether the content is too large for one object.
func (c Content) Chunked() bool { return c.Size > maxInlineBytes }

// Chunk is one Data object's place in a file.
type Chunk struct {
	ID         Digest
	Start, End int64
}

// Chunks lists the Data objects of the content, without reading them.
func (c Content) Chunks(backend Backend) ([]Chunk, error) {
	if !c.Chunked() {
		return []Chunk{{ID: c.Sum, End: c.Size}}, nil
	}
	list, err := Get(backend, List, c.List)
	if err != nil {
		return nil, err
	}
	chunks := make([]Chunk, 0, len(list)/listEntryBytes)
	var end int64
	for ; len(list) >= listEntryBytes; list = list[listEntryBytes:] {
		start := end
		end += int64(binary.BigEndian.Uint16(list)) + 1
		chunks = append(chunks, Chunk{ID: Digest(list[2:]), Start: start, End: end})
	}
	if len(list) > 0 || end != c.Size {
		return nil, Damaged(c.List, "does not add up to its file's size")
	}
	return chunks, nil
}

func appendChunk(list []byte, id Digest, size int) []byte {
	return append(binary.BigEndian.AppendUint16(list, uint16(size-1)), id[:]...)
}

// Verify reads the whole content, and fails with api.Corrupt unless it has its size and sum.
func (c Content) Verify(backend Backend) error {
	if !c.Chunked() {
		_, err := (&unpacker{backend: backend}).chunk(Chunk{ID: c.Sum, End: c.Size})
		return err
	}
	whole := sha256.New()
	if _, err := io.Copy(whole, io.NewSectionReader(NewReader(backend, c), 0, c.Size)); err != nil {
		return err
	}
	if Digest(whole.Sum(nil)) != c.Sum {
		return api.Errorf(api.Corrupt, "stored files are damaged: the chunks of file %.12s do not match its digest", c.Sum)
	}
	return nil
}

// Copy stores the content's records in another backend, each once it has matched its digest.
func (c Content) Copy(from, to Backend) error {
	chunks, err := c.Chunks(from)
	if err != nil {
		return err
	}
	if c.Chunked() {
		chunks = append(chunks, Chunk{ID: c.List})
	}
	var pacer pace.Pacer
	for _, chunk := range chunks {
		pacer.Step()
		record, err := from.Get(chunk.ID)
		if err == nil {
			err = Verify(chunk.ID, record)
		}
		if err == nil {
			err = to.Put(chunk.ID, record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
