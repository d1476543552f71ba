package objects_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"bobbin/shared/api"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/objects"
)

func TestMain(m *testing.M) {
	filestest.SeedProperties()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func whole(backend objects.Backend, content objects.Content) *io.SectionReader {
	return io.NewSectionReader(objects.NewReader(backend, content), 0, content.Size)
}

func TestContentComesBackAtEverySize(t *testing.T) {
	backend := filestest.NewBackend(t)
	for _, size := range []int{0, 1, 127, 128, 16 << 10, 16<<10 + 1, 64 << 10, 64<<10 + 1, 512<<10 + 1} {
		for name, data := range map[string][]byte{
			"noise":    must(io.ReadAll(filestest.Noise(1, int64(size)))),
			"text":     filestest.Rows(size)[:size],
			"zeros":    make([]byte, size),
			"one byte": bytes.Repeat([]byte("a"), size),
		} {
			content := must(objects.Write(backend, iotest.HalfReader(bytes.NewReader(data))))
			if content.Size != int64(size) || content.Sum != sha256.Sum256(data) || content.Chunked() != (size > 16<<10) {
				t.Errorf("%d bytes of %s are described as %+v", size, name, content)
			}
			if !bytes.Equal(must(io.ReadAll(whole(backend, content))), data) {
				t.Errorf("%d bytes of %s came back changed", size, name)
			}
			if err := content.Verify(backend); err != nil {
				t.Error(err)
			}
			chunks := must(content.Chunks(backend))
			for _, chunk := range chunks[:len(chunks)-1] {
				if length := chunk.End - chunk.Start; length < 4<<10 || length > 64<<10 {
					t.Errorf("%s has a chunk of %d bytes", name, length)
				}
			}
		}
	}
}

func TestRandomAccessEqualsASlice(t *testing.T) {
	backend, data := filestest.NewBackend(t), filestest.Rows(300_000)
	stored, model := objects.NewReader(backend, must(objects.Write(backend, bytes.NewReader(data)))), bytes.NewReader(data)
	rapid.Check(t, func(t *rapid.T) {
		offset, size := rapid.Int64Range(0, 310_000).Draw(t, "offset"), rapid.IntRange(1, 150_000).Draw(t, "size")
		got, want := make([]byte, size), make([]byte, size)
		n, err := stored.ReadAt(got, offset)
		wantN, wantErr := model.ReadAt(want, offset)
		if n != wantN || !errors.Is(err, wantErr) || !bytes.Equal(got, want) {
			t.Fatalf("read %d bytes and %v, want %d and %v", n, err, wantN, wantErr)
		}
	})
	if _, err := stored.ReadAt(make([]byte, 1), -1); api.KindOf(err) != api.Invalid {
		t.Errorf("a negative offset gave %v", err)
	}
}

func TestAnyDamageToARecordIsFound(t *testing.T) {
	backend := filestest.NewBackend(t)
	for _, body := range [][]byte{[]byte("too short to compress"), filestest.Rows(400)} {
		id := must(objects.Put(backend, objects.Data, body))
		record := must(backend.Get(id))
		if err := objects.Verify(id, record); err != nil {
			t.Fatal(err)
		}
		for at := range record {
			flipped := slices.Clone(record)
			flipped[at] ^= 1
			for _, damaged := range [][]byte{flipped, record[:at]} {
				if err := backend.Put(id, append([]byte{}, damaged...)); err != nil {
					t.Fatal(err)
				}
				got, err := objects.Get(backend, objects.Data, id)
				// A few bits of a zstd frame change nothing.
				if api.KindOf(err) != api.Corrupt && !bytes.Equal(got, body) {
					t.Errorf("damage at byte %d gave %q, %v", at, got, err)
				}
				if api.KindOf(objects.Verify(id, damaged)) != api.KindOf(err) {
					t.Errorf("Verify and Get disagree on damage at byte %d", at)
				}
			}
		}
	}
}

func TestALostChunkSpoilsOnlyItsOwnRange(t *testing.T) {
	backend, data := filestest.NewBackend(t), filestest.Rows(200_000)
	content := must(objects.Write(backend, bytes.NewReader(data)))
	lost := must(content.Chunks(backend))[1]
	backend.Lose(lost.ID)
	reader, got := objects.NewReader(backend, content), make([]byte, len(data))
	if n, err := reader.ReadAt(got, 0); int64(n) != lost.Start || api.KindOf(err) != api.Corrupt {
		t.Errorf("read %d bytes and %v, want %d and corrupt", n, err, lost.Start)
	}
	if n, _ := reader.ReadAt(got, lost.End); !bytes.Equal(got[:n], data[lost.End:]) {
		t.Error("the chunks after the lost one do not read")
	}
}

func TestContentThatLiesIsRefused(t *testing.T) {
	backend := filestest.NewBackend(t)
	small := must(objects.Write(backend, filestest.Noise(1, 100)))
	large := must(objects.Write(backend, filestest.Noise(2, 100_000)))
	list := must(objects.Get(backend, objects.List, large.List))
	for name, content := range map[string]objects.Content{
		"small size":     {Size: 99, Sum: small.Sum},
		"empty":          {Size: 0, Sum: small.Sum},
		"large size":     {Size: large.Size + 1, Sum: large.Sum, List: large.List},
		"sum":            {Size: large.Size, Sum: small.Sum, List: large.List},
		"data as a list": {Size: large.Size, Sum: large.Sum, List: must(objects.Put(backend, objects.Data, list))},
		"ragged list":    {Size: large.Size, Sum: large.Sum, List: must(objects.Put(backend, objects.List, append(list, 0)))},
	} {
		if err := content.Verify(backend); api.KindOf(err) != api.Corrupt {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestARecordCannotUnpackPastTheBound(t *testing.T) {
	body := make([]byte, objects.MaxBodyBytes+1)
	record := must(zstd.NewWriter(nil)).EncodeAll(body, []byte{byte(objects.Data), 1})
	if err := objects.Verify(sha256.Sum256(body), record); api.KindOf(err) != api.Corrupt {
		t.Errorf("got %v", err)
	}
}

func TestASourceThatBreaksOffIsNotStoredAsWhole(t *testing.T) {
	for _, size := range []int64{10, 100_000} {
		source := io.MultiReader(filestest.Noise(1, size), iotest.ErrReader(io.ErrUnexpectedEOF))
		if _, err := objects.Write(filestest.NewBackend(t), source); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("after %d bytes: got %v", size, err)
		}
	}
}

func TestBackendsShareTheCodecsSafely(t *testing.T) {
	var group sync.WaitGroup
	for worker := range 4 {
		backend, data := filestest.NewBackend(t), filestest.Rows(300_000 + worker)[worker:]
		group.Go(func() {
			if err := must(objects.Write(backend, bytes.NewReader(data))).Verify(backend); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestTheLargestFileStreamsAndOneByteMoreIsRefused(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100)) // The bound is for Go's default, whatever GOGC says.
	backend := filestest.NewBackend(t)
	var before, written, read runtime.MemStats
	runtime.ReadMemStats(&before)
	content := must(objects.Write(backend, filestest.Noise(1, api.MaxFileBytes)))
	runtime.ReadMemStats(&written)
	if err := content.Verify(backend); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&read)
	garbage, grown := written.TotalAlloc-before.TotalAlloc, read.Sys-before.Sys
	t.Logf("writing allocated %d KiB; writing and reading took %d KiB from the system", garbage>>10, grown>>10)
	if garbage > 16<<20 || grown > 48<<20 {
		t.Error("that is too much")
	}
	if _, err := objects.Write(backend, filestest.Noise(1, api.MaxFileBytes+1)); api.KindOf(err) != api.Limit {
		t.Errorf("one byte more gave %v", err)
	}
}

// storedByOneLine is the most that a new line adds to a 20 MB file, over several places.
func storedByOneLine(t testing.TB, places int) (most int) {
	backend, data := filestest.NewBackend(t), filestest.Rows(20_000_000)
	must(objects.Write(backend, bytes.NewReader(data)))
	for place := range places {
		at := place * len(data) / places
		backend.Stored = 0
		must(objects.Write(backend, io.MultiReader(bytes.NewReader(data[:at]), bytes.NewBufferString("a new line\n"), bytes.NewReader(data[at:]))))
		most = max(most, backend.Stored)
	}
	return most
}

func TestOneLineInALargeFileStoresLittle(t *testing.T) {
	if stored := storedByOneLine(t, 2); stored == 0 || stored > 256<<10 {
		t.Errorf("stored %d bytes", stored)
	}
}

func BenchmarkOneLineIn20MB(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(float64(storedByOneLine(b, 20))/1024, "worst-KiB")
	}
}
