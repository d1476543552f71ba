package enginetest

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"bobbin/shared/internal/bundle"
	"bobbin/shared/internal/store"
)

func (t *trial) eachRecord(content []byte, use func(store.Record) error) {
	t.Helper()
	opened, err := bundle.Open(t.Context(), io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
	t.must(err)
	t.must(opened.Records(use))
}

// unpack is a bundle's records as JSON, without its files.
func (t *trial) unpack(content []byte) string {
	t.Helper()
	var text strings.Builder
	t.eachRecord(content, func(record store.Record) error { return json.NewEncoder(&text).Encode(record) })
	return text.String()
}

// repack replaces text in a bundle's records, and gives the result the right closing digest.
func (t *trial) repack(content []byte, old, replacement string) []byte {
	t.Helper()
	var packed bytes.Buffer
	out, err := bundle.NewWriter(&packed)
	t.must(err)
	t.eachRecord(content, func(record store.Record) error {
		t.must(json.Unmarshal([]byte(strings.ReplaceAll(toJSON(record), old, replacement)), &record))
		return out.Add(record)
	})
	t.must(out.Close(false))
	return packed.Bytes()
}
