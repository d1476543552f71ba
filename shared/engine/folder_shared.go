package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"sync"

	"bobbin/shared/api"
	"bobbin/shared/internal/folder"
)

// linkedFolder is what the threads that use one folder share. None of it is needed after a crash.
type linkedFolder struct {
	// turnstile lets one piece of work at a time read in or write. It is taken before a thread's lock.
	turnstile chan struct{}
	digests   folder.Digests
	// digestsFile keeps the digests over a restart. Its failures only cost the time to read the files again.
	digestsFile string
	loaded      sync.Once

	mu     sync.Mutex
	unread []api.UnreadFile
	// failures says, by path, why the last write failed.
	failures map[string]string
}

func (e *Engine) linkedFolder(id string) *linkedFolder {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.folders == nil {
		e.folders = map[string]*linkedFolder{}
	}
	if e.folders[id] == nil {
		name := sha256.Sum256([]byte(id))
		e.folders[id] = &linkedFolder{turnstile: make(chan struct{}, 1), digestsFile: "folder-" + hex.EncodeToString(name[:10]), failures: map[string]string{}}
	}
	return e.folders[id]
}

// loadDigests and saveDigests need the turnstile.
func (f *linkedFolder) loadDigests(disk Disk) {
	f.loaded.Do(func() {
		file, err := disk.Open(f.digestsFile, false)
		if err != nil {
			return
		}
		size, _ := file.Size()
		encoded := make([]byte, size)
		_, _ = io.ReadFull(io.NewSectionReader(file, 0, size), encoded)
		f.digests.Decode(encoded)
		_ = file.Close()
	})
}

func (f *linkedFolder) saveDigests(disk Disk) {
	encoded := f.digests.Encode()
	if encoded == nil {
		return
	}
	if file, err := disk.Open(f.digestsFile, true); err == nil {
		_ = file.Truncate(0)
		_, _ = file.WriteAt(encoded, 0)
		_ = file.Close()
	}
}
