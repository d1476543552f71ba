package bundle

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"bobbin/shared/api"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

func message(text string) store.Record {
	return store.Record{Message: &store.LinkedMessage{Body: transcript.Message{ID: 1, Role: transcript.RoleUser, Blocks: transcript.TextBlocks(text)}}}
}

var sample = []store.Record{
	{Head: &store.Head{Info: store.Info{Title: "Crème <b>"}, Revision: 2}},
	{Object: &store.Object{Digest: objects.Digest{1}, Record: []byte{0, 0, 255}}},
	{Revision: &store.Revision{ID: 2, Parent: 1, Tip: 1}},
	message("\x00\r\n東京"),
}

func write(t testing.TB, records ...store.Record) []byte {
	t.Helper()
	var file bytes.Buffer
	out, err := NewWriter(&file)
	for _, record := range records {
		if err == nil {
			err = out.Add(record)
		}
	}
	if err == nil {
		err = out.Close(false)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read(file []byte) (records []store.Record, err error) {
	opened, err := Open(context.Background(), io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	if err != nil {
		return nil, err
	}
	err = opened.Records(func(record store.Record) error {
		record.Bytes = 0
		records = append(records, record)
		return nil
	})
	return records, err
}

// forge gives any frames the header, trailer and digest of a bundle.
func forge(format uint16, frames []byte, flags byte) []byte {
	file := slices.Concat(binary.LittleEndian.AppendUint16([]byte(headerMark), format), frames, []byte(trailerMark), []byte{flags})
	sum := sha256.Sum256(file)
	return append(file, sum[:]...)
}

func compress(t testing.TB, plain []byte, window int) []byte {
	t.Helper()
	zip, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window), zstd.WithSingleSegment(false))
	if err != nil {
		t.Fatal(err)
	}
	return zip.EncodeAll(plain, nil)
}

func record(kind byte, body string) []byte {
	return append(binary.AppendUvarint([]byte{kind}, uint64(len(body))), body...)
}

func TestRecordsComeBackAsTheyWereWritten(t *testing.T) {
	// The second compresses so well that it must be padded.
	for _, records := range [][]store.Record{sample, {message(strings.Repeat("x", api.MaxPromptBytes))}} {
		if got, err := read(write(t, records...)); err != nil || !reflect.DeepEqual(got, records) {
			t.Errorf("got %d records that differ, or %v", len(got), err)
		}
	}
}

func TestEveryCutAndEveryWrongBitIsRefused(t *testing.T) {
	whole := write(t, sample...)
	for at := range whole {
		spoiled := [][]byte{whole[:at], whole[at+1:]}
		for bit := range 8 {
			spoiled = append(spoiled, slices.Concat(whole[:at], []byte{whole[at] ^ 1<<bit}, whole[at+1:]))
		}
		for _, file := range spoiled {
			if records, err := read(file); err == nil || len(records) > 0 || api.KindOf(err) == api.Internal {
				t.Fatalf("spoiled at byte %d, it gave %d records and %v", at, len(records), err)
			}
		}
	}
}

func TestAForgedBundleIsRefusedWithItsCause(t *testing.T) {
	holding := func(plain []byte) []byte { return forge(Format, compress(t, plain, windowBytes), 0) }
	const head = `{"head":{"revision":1}}`
	for _, test := range []struct {
		file []byte
		kind api.ErrorKind
		says string
	}{
		{forge(Format+1, nil, 0), api.Conflict, "Update Bobbin"},
		{forge(Format, nil, 2), api.Conflict, "flags"},
		{holding(record('z', "")), api.Conflict, "kind of record"},
		{holding(record(kindJSON, `{"head":{"future":1}}`)), api.Conflict, "future"},
		{forge(Format, []byte("not zstd"), 0), api.Corrupt, "cannot be read"},
		{forge(Format, compress(t, make([]byte, 3*windowBytes), 8*windowBytes), 0), api.Corrupt, "window"},
		{holding(record(kindJSON, head)[:9]), api.Corrupt, "cannot be read"},
		{holding(record(kindJSON, "{")), api.Corrupt, "malformed"},
		{holding(record(kindJSON, "{}")), api.Corrupt, "exactly one"},
		{holding(record(kindJSON, head+head)), api.Corrupt, "exactly one"},
		{holding(binary.AppendUvarint([]byte{kindJSON}, maxRecordBytes+1)), api.Limit, "64 MiB"},
		{holding(binary.AppendUvarint([]byte{kindJSON}, maxRecordBytes)), api.Limit, "200 times"},
		{holding(bytes.Repeat(record(kindJSON, head), 100_000)), api.Limit, "200 times"},
		{holding(record(kindObject, strings.Repeat("x", 33+objects.MaxRecordBytes))), api.Limit, "chunk"},
		{holding(record(kindJSON, strings.Repeat("[", api.MaxJSONDepth+1))), api.Limit, "nests"},
		{holding(record(kindJSON, strings.Repeat(",", maxValues+1))), api.Limit, "values"},
	} {
		if _, err := read(test.file); api.KindOf(err) != test.kind || !strings.Contains(err.Error(), test.says) {
			t.Errorf("got %q: %v, want %q with %q", api.KindOf(err), err, test.kind, test.says)
		}
	}
}

// FuzzRead tries its input as a file, as a bundle's frames and as its records. What is read must survive another round.
func FuzzRead(f *testing.F) {
	whole := write(f, sample...)
	frames := whole[headerBytes : len(whole)-trailerBytes]
	unzip, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		f.Fatal(err)
	}
	plain, err := unzip.DecodeAll(frames, nil)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range [][]byte{nil, whole, frames, plain, record(kindObject, "short"), record(kindJSON, `{"attempt":{"id":1,"receipt":{"report":{"images":[{}]}}}}`)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, file := range [][]byte{input, forge(Format, input, 0), forge(Format, compress(t, input, zstd.MinWindowSize), 0)} {
			records, err := read(file)
			if api.KindOf(err) == api.Internal {
				t.Fatalf("the error has no kind: %v", err)
			}
			if len(records) == 0 {
				continue
			}
			written := write(t, records...)
			if again, err := read(written); err != nil || !bytes.Equal(write(t, again...), written) {
				t.Fatalf("%d records changed in a second round (%v)", len(records), err)
			}
		}
	})
}

func TestFileNamesSuitAnySystem(t *testing.T) {
	for title, want := range map[string]string{
		"": "bobbin-thread", "CON": "bobbin-CON", `../a\b: "c"?`: "bobbin-a-b-c", strings.Repeat("é", 100): "bobbin-" + strings.Repeat("é", 36),
	} {
		if got := FileName(title); got != want {
			t.Errorf("FileName(%q) = %q, want %q", title, got, want)
		}
	}
}
