package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"io"

	"github.com/klauspost/compress/zstd"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
)

// Writer streams records into a bundle.
type Writer struct {
	// file counts what is written, and plain what is compressed into it.
	file, plain *counter
	sum         func([]byte) []byte
	zip         *zstd.Encoder
	text        bytes.Buffer
}

// NewWriter starts a bundle. It is not one until Close has returned.
func NewWriter(to io.Writer) (*Writer, error) {
	digest := sha256.New()
	file := &counter{Writer: io.MultiWriter(to, digest)}
	if _, err := file.Write(binary.LittleEndian.AppendUint16([]byte(headerMark), Format)); err != nil {
		return nil, err
	}
	zip, err := zstd.NewWriter(file,
		zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(windowBytes),
		zstd.WithLowerEncoderMem(true),
		zstd.WithEncoderCRC(false))
	return &Writer{file: file, plain: &counter{Writer: zip}, sum: digest.Sum, zip: zip}, err
}

// Add appends a record.
func (w *Writer) Add(record store.Record) error {
	if object := record.Object; object != nil {
		return w.add(kindObject, object.Digest[:], object.Record)
	}
	w.text.Reset()
	encoder := json.NewEncoder(&w.text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	}
	if w.text.Len() > maxRecordBytes || countValues(w.text.Bytes()) > maxValues {
		return api.Errorf(api.Limit, "A message of this thread is too large for a bundle. Export the thread as Markdown, or fork it before that message.")
	}
	return w.add(kindJSON, nil, w.text.Bytes())
}

func (w *Writer) add(kind byte, name, body []byte) error {
	start := binary.AppendUvarint([]byte{kind}, uint64(len(name)+len(body)))
	if _, err := w.plain.Write(append(start, name...)); err != nil {
		return err
	}
	_, err := w.plain.Write(body)
	return err
}

// Close ends the bundle. damaged says that records are missing from it.
func (w *Writer) Close(damaged bool) error {
	if err := w.zip.Close(); err != nil {
		return err
	}
	const padBytes = 4096
	for w.plain.bytes > freeBytes+maxExpansion*w.file.bytes {
		if _, err := w.file.Write(append(binary.LittleEndian.AppendUint32([]byte(skippable), padBytes), make([]byte, padBytes)...)); err != nil {
			return err
		}
	}
	var flags byte
	if damaged {
		flags = flagDamaged
	}
	if _, err := w.file.Write(append([]byte(trailerMark), flags)); err != nil {
		return err
	}
	_, err := w.file.Write(w.sum(nil))
	return err
}

type counter struct {
	io.Writer
	bytes int64
}

func (c *counter) Write(data []byte) (int, error) {
	n, err := c.Writer.Write(data)
	c.bytes += int64(n)
	return n, err
}
