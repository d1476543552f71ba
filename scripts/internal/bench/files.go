package bench

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func flatPath(at int) string { return fmt.Sprintf("file-%05d.txt", at) }

func manyFiles(d *driver) []figure {
	const pairs = 200
	counts := map[bool]int{false: 500, true: 50_000}
	threads := map[bool]string{false: d.threadOfFiles(counts[false]), true: d.threadOfFiles(counts[true])}
	d.restart()
	random := rand.New(rand.NewPCG(1, 1))
	var editing comparison
	interleave(pairs, func(pair int, large bool) {
		edit := api.WriteParams{Thread: threads[large], Path: flatPath(random.IntN(counts[large])), Data: new(fmt.Append(nil, "Edit ", pair))}
		editing.add(large, d.timed(func() { call(d, api.FilesWrite, edit) }))
	})
	return []figure{editing.ratio("One edit among 50,000 files, against 500", 3)}
}

// threadOfFiles has the model write that many files, each with its own content, into one folder.
func (d *driver) threadOfFiles(count int) string {
	const inReply = 1000
	thread := d.newThread()
	for first := 0; first < count; first += inReply {
		d.turn(thread, calls(min(inReply, count-first), "write", func(at int) any {
			return map[string]string{"path": flatPath(first + at), "content": fmt.Sprint(first + at)}
		}))
	}
	listed := 0
	for params, more := (api.FilesParams{Thread: thread, Limit: 10_000}), true; more; {
		page := call(d, api.FilesList, params)
		listed, more, params.After = listed+len(page.Files), page.More, page.Files[len(page.Files)-1].Path
	}
	require(listed == count, "a thread of %d files has %d", count, listed)
	return thread
}

// smallChange takes the worst of three edits, each of which shifts the rest of the file.
func smallChange(d *driver) []figure {
	const size, path = 20_000_000, "rows.csv"
	random := rand.New(rand.NewPCG(2, 2))
	var content []byte
	rows := 0
	for ; len(content) < size; rows++ {
		content = fmt.Appendf(content, "row %d,%x,%x,%x\n", rows, random.Uint64(), random.Uint64(), random.Uint64())
	}
	thread := d.newThread()
	d.upload(thread, path, bytes.NewReader(content))
	before, grown := d.storedBytes(thread), []int64{}
	for _, row := range []int{10, rows / 2, rows - 10} {
		old, changed := fmt.Sprintf("row %d,", row), fmt.Sprintf("changed row %d,", row)
		d.turn(thread, enginetest.Call("edit", map[string]string{"path": path, "old": old, "new": changed}))
		content = bytes.Replace(content, []byte(old), []byte(changed), 1)
		digest := sha256.Sum256(content)
		require(call(d, api.FilesList, api.FilesParams{Thread: thread}).Files[0].Digest == hex.EncodeToString(digest[:]), "the edit of row %d gave other content", row)
		after := d.storedBytes(thread)
		before, grown = after, append(grown, (after-before+1023)>>10)
	}
	return []figure{{"KiB stored for one changed line in 20 MB", float64(slices.Max(grown)), 256, fmt.Sprintf("%v KiB, at the start, middle and end", grown)}}
}

// largeFile uses content that does not compress.
func largeFile(d *driver) []figure {
	const size, path = 64 << 20, "large.bin"
	thread, sent, received := d.newThread(), sha256.New(), sha256.New()
	before := d.traced(func() {}).Memory
	after := d.traced(func() {
		d.upload(thread, path, io.TeeReader(io.LimitReader(rand.NewChaCha8([32]byte{3}), size), sent))
		for offset := int64(0); offset < size; offset += api.MaxRangeBytes {
			received.Write(call(d, api.FilesRead, api.ReadParams{Thread: thread, Path: path, Offset: offset}).Data)
		}
	}).Memory
	require(bytes.Equal(sent.Sum(nil), received.Sum(nil)), "the file came back changed")
	grown := figure{"MiB of memory to write and read 64 MiB", float64(after-before) / (1 << 20), 48, fmt.Sprintf("from %d to %d MiB", before>>20, after>>20)}
	// The target is for wasm memory, which never shrinks. The native figure includes the benchmark's own buffers.
	if _, native := d.host.(*nativeHost); native {
		grown.target = noTarget
	}
	return []figure{grown}
}
