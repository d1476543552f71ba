package bundle

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/strictjson"
)

var errEnough = errors.New("enough")

// Head reads the first record alone.
func (b *Bundle) Head() (store.Head, error) {
	var head *store.Head
	err := b.Records(func(record store.Record) error {
		head = record.Head
		return errEnough
	})
	switch {
	case head != nil:
		return *head, nil
	case err == nil || errors.Is(err, errEnough):
		err = api.Errorf(api.Corrupt, "it does not start with a head")
	}
	return store.Head{}, err
}

// Records emits the bundle's records in order. An error from emit is returned as it is.
func (b *Bundle) Records(emit func(store.Record) error) error {
	unzip, err := zstd.NewReader(io.NewSectionReader(b.file, 0, b.file.Size()),
		zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderLowmem(true),
		zstd.WithDecoderMaxWindow(windowBytes))
	if err != nil {
		return err
	}
	defer unzip.Close()
	in := reader{from: bufio.NewReader(unzip), room: freeBytes + maxExpansion*b.file.Size()}
	for {
		kind, err := in.from.ReadByte()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unreadable(err)
		}
		record, err := in.record(kind)
		if err == nil {
			err = emit(record)
		}
		if err != nil {
			return err
		}
	}
}

type reader struct {
	from *bufio.Reader
	// room is how many more bytes the records may take.
	room int64
}

func (r *reader) record(kind byte) (store.Record, error) {
	if kind != kindJSON && kind != kindObject {
		return store.Record{}, newer("it has a kind of record that this one does not know")
	}
	size, err := binary.ReadUvarint(r.from)
	switch {
	case err != nil:
		return store.Record{}, unreadable(err)
	case size > maxRecordBytes:
		return store.Record{}, api.Errorf(api.Limit, "a record is larger than the limit of %d MiB", maxRecordBytes>>20)
	}
	if r.room -= int64(size) + 2; r.room < 0 {
		return store.Record{}, api.Errorf(api.Limit, "it expands to more than %d times its size", maxExpansion)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r.from, body); err != nil {
		return store.Record{}, unreadable(err)
	}
	if kind == kindJSON {
		return decode(body)
	}
	var object store.Object
	object.Record = body[copy(object.Digest[:], body):]
	if len(object.Record) > objects.MaxRecordBytes {
		return store.Record{}, api.Errorf(api.Limit, "a chunk is larger than the limit of %d MiB", objects.MaxBodyBytes>>20)
	}
	return store.Record{Object: &object}, nil
}

// unreadable keeps the kind of the disk's errors. Any other is the bundle's fault.
func unreadable(err error) error {
	if _, explained := errors.AsType[*api.Error](err); explained {
		return err
	}
	return api.Errorf(api.Corrupt, "its records cannot be read (%v)", err)
}

func decode(text []byte) (store.Record, error) {
	record := store.Record{Bytes: len(text)}
	if err := strictjson.CheckDepth(text); err != nil {
		return record, err
	}
	if countValues(text) > maxValues {
		return record, api.Errorf(api.Limit, "a record has more than the limit of %d values", maxValues)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // To drop a field would lose what it holds.
	err := decoder.Decode(&record)
	switch {
	case err != nil && strings.HasPrefix(err.Error(), "json: unknown field"):
		return record, newer("it has an %.100s", strings.TrimPrefix(err.Error(), "json: "))
	case err != nil:
		return record, api.Errorf(api.Corrupt, "a record is malformed (%.200v)", err)
	case record.Parts() != 1 || len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return record, api.Errorf(api.Corrupt, "a record does not hold exactly one thing")
	}
	return record, nil
}

// countValues counts the commas outside the strings of JSON text.
func countValues(text []byte) (count int) {
	for at, inString := 0, false; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\\':
			at++
		case c == '"':
			inString = !inString
		case c == ',' && !inString:
			count++
		}
	}
	return count
}
