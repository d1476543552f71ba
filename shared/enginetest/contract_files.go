package enginetest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"

	"bobbin/shared/api"
)

var fileChecks = []func(*trial){
	largeFileMovesInRanges,
	writeCanDemandADigest,
	filesAreListedInPagesAndDeleted,
	pathsStayInTheWorkspace,
	userWritesDuringATurn,
}

// noise is the same bytes each time, and does not compress.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func digestOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func largeFileMovesInRanges(t *trial) {
	s, data := t.thread(), noise(api.MaxRangeBytes+1000)
	refuse(t, api.Limit, api.FilesWrite, api.WriteParams{Thread: s.id, Path: "big.bin", Data: &data}, "transfer")
	upload := do(t, api.TransfersWrite, api.TransferWrite{Data: data[:api.MaxRangeBytes]})
	rest := api.TransferWrite{Transfer: upload.Transfer, Offset: upload.Size, Data: data[api.MaxRangeBytes:]}
	for range 2 {
		same(t, "the upload's size", do(t, api.TransfersWrite, rest).Size, int64(len(data)))
	}
	want := api.FileInfo{Path: "big.bin", Size: int64(len(data)), Digest: digestOf(data)}
	same(t, "the file", do(t, api.FilesWrite, api.WriteParams{Thread: s.id, Path: want.Path, Transfer: upload.Transfer}), want)
	refuse(t, api.NotFound, api.TransfersWrite, rest)

	offset := int64(0)
	for part := range slices.Chunk(data, api.MaxRangeBytes) {
		got := do(t, api.FilesRead, api.ReadParams{Thread: s.id, Path: want.Path, Offset: offset})
		if !bytes.Equal(got.Data, part) || got.Size != want.Size || got.Digest != want.Digest {
			t.Fatalf("the range at %d has %d bytes of %d, with the digest %s", offset, len(got.Data), got.Size, got.Digest)
		}
		offset += int64(len(part))
	}
	refuse(t, api.Invalid, api.FilesRead, api.ReadParams{Thread: s.id, Path: want.Path, Offset: -1}, "offset")
}

func writeCanDemandADigest(t *trial) {
	s := t.thread()
	write := func(content, digest string) api.WriteParams {
		return api.WriteParams{Thread: s.id, Path: "a.txt", Data: new([]byte(content)), IfDigest: &digest}
	}
	first := do(t, api.FilesWrite, write("first", ""))
	refuse(t, api.Conflict, api.FilesWrite, write("lost", ""))
	same(t, "an empty file's digest", do(t, api.FilesWrite, write("", first.Digest)).Digest, digestOf(nil))
	refuse(t, api.Conflict, api.FilesWrite, write("lost", first.Digest))
	s.wantFiles("a.txt", "")
}

func filesAreListedInPagesAndDeleted(t *trial) {
	s := t.thread()
	c, a, b := s.write("c", "3"), s.write("a", "1"), s.write("b/é f", "2")
	same(t, "the first page", do(t, api.FilesList, api.FilesParams{Thread: s.id, Limit: 2}), api.FilePage{Files: []api.FileInfo{a, b}, More: true})
	same(t, "the second page", do(t, api.FilesList, api.FilesParams{Thread: s.id, After: b.Path}), api.FilePage{Files: []api.FileInfo{c}})
	do(t, api.FilesDelete, api.DeleteParams{Thread: s.id, Path: b.Path})
	refuse(t, api.NotFound, api.FilesRead, api.ReadParams{Thread: s.id, Path: b.Path}, b.Path)
	refuse(t, api.NotFound, api.FilesDelete, api.DeleteParams{Thread: s.id, Path: b.Path}, b.Path)
	s.wantFiles("a", "1", "c", "3")
}

func pathsStayInTheWorkspace(t *trial) {
	s := t.thread()
	for _, path := range []string{"../a", "a/../../b", "/etc/passwd", "", "a\x00b"} {
		refuse(t, api.Invalid, api.FilesWrite, api.WriteParams{Thread: s.id, Path: path, Data: new([]byte("x"))})
		refuse(t, api.Invalid, api.FilesRead, api.ReadParams{Thread: s.id, Path: path})
	}
	s.wantFiles()
}

func userWritesDuringATurn(t *trial) {
	gate := NewGate()
	s := t.thread(heldAt(gate, callWrite("model.txt", "the model's").And("read", object{"path": "user.txt"})), Say("Seen."))
	s.sendUntil("Go.", gate)
	s.write("user.txt", "the user's")
	gate.Open()
	s.settle(api.StatusIdle)
	told := s.wantRequests(2).Messages
	t.wantText(told[len(told)-2].Text, "the user's")
	t.wantText(told[len(told)-1].Text, `The user saved "user.txt"`)
	s.wantFiles("model.txt", "the model's", "user.txt", "the user's")
}
