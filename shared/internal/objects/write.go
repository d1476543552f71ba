package objects

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/restic/chunker"

	"bobbin/shared/api"
	"bobbin/shared/internal/pace"
)

// These decide where chunks end. With other values, a file would stop sharing
// chunks with its stored versions, and equal trees would get different roots.
const (
	polynomial  = chunker.Pol(0x3DA3358B4DC173)
	averageBits = 14
)

// Write streams one file's content into the backend. Past api.MaxFileBytes it fails with
// api.Limit. A failure may leave objects that nothing refers to.
func Write(backend Backend, from io.Reader) (Content, error) {
	if sized, ok := from.(interface{ Len() int }); ok && sized.Len() > api.MaxFileBytes {
		return Content{}, tooLarge()
	}
	head, err := io.ReadAll(io.LimitReader(from, maxInlineBytes+1))
	if err != nil {
		return Content{}, err
	}
	if len(head) > maxInlineBytes {
		return writeChunks(backend, io.MultiReader(bytes.NewReader(head), from))
	}
	sum, err := Put(backend, Data, head)
	return Content{Size: int64(len(head)), Sum: sum}, err
}

func writeChunks(backend Backend, from io.Reader) (Content, error) {
	cutter := chunker.NewWithBoundaries(strictReader{from}, polynomial, minChunkBytes, maxChunkBytes)
	cutter.SetAverageBits(averageBits)
	var (
		out    = packer{backend: backend}
		whole  = sha256.New()
		buffer = make([]byte, maxChunkBytes)
		list   []byte
		size   int64
		pacer  pace.Pacer
	)
	for {
		pacer.Step()
		chunk, err := cutter.Next(buffer)
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a failure of the source.
			id, err := out.put(List, list)
			return Content{Size: size, Sum: Digest(whole.Sum(nil)), List: id}, err
		}
		if err != nil {
			return Content{}, err
		}
		if size += int64(len(chunk.Data)); size > api.MaxFileBytes {
			return Content{}, tooLarge()
		}
		id, err := out.put(Data, chunk.Data)
		if err != nil {
			return Content{}, err
		}
		whole.Write(chunk.Data)
		list = appendChunk(list, id, len(chunk.Data))
	}
}

func tooLarge() error {
	return api.Errorf(api.Limit, "a file cannot be larger than %d MiB; split it into smaller files", api.MaxFileBytes>>20)
}

// strictReader wraps failures, because the chunker takes a bare io.ErrUnexpectedEOF
// for the end and would store a cut file as if it were whole.
type strictReader struct{ io.Reader }

func (r strictReader) Read(into []byte) (int, error) {
	n, err := r.Reader.Read(into)
	if err != nil && err != io.EOF { //nolint:errorlint // Only the bare EOF is the end; a wrapped one is a source that broke off.
		err = fmt.Errorf("read the file's content: %w", err)
	}
	return n, err
}
