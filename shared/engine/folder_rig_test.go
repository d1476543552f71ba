package engine_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
)

// realFolder is the Folders port on a temporary folder. It writes in the steps that a browser does.
type realFolder struct {
	dir string

	mu     sync.Mutex
	denied bool
	reads  []string
	writes []string
	// before runs ahead of each step that changes the folder, and can fail it.
	before func(path string) error
}

func (f *realFolder) at(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

func (f *realFolder) set(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *realFolder) Open(context.Context, string) (folder engine.Folder, err error) {
	f.set(func() {
		if folder = f; f.denied {
			err = engine.ErrNoAccess
		}
	})
	return folder, err
}

func (*realFolder) Close() error { return nil }

func (f *realFolder) List(_ context.Context, name string) (entries []engine.FolderEntry, err error) {
	found, err := os.ReadDir(f.at(name))
	for _, entry := range found {
		entries = append(entries, engine.FolderEntry{Name: entry.Name(), File: entry.Type().IsRegular(), Folder: entry.IsDir()})
	}
	return entries, err
}

func (f *realFolder) stamp(name string) *engine.Stamp {
	info, err := os.Lstat(f.at(name))
	if err != nil || info.IsDir() {
		return nil
	}
	return &engine.Stamp{Size: info.Size(), Modified: info.ModTime().UnixMilli()}
}

func (f *realFolder) Stat(_ context.Context, names []string) (stamps []*engine.Stamp, err error) {
	for _, name := range names {
		stamps = append(stamps, f.stamp(name))
	}
	return stamps, nil
}

func (f *realFolder) Read(_ context.Context, name string) (io.ReadCloser, error) {
	f.set(func() { f.reads = append(f.reads, name) })
	return os.Open(f.at(name))
}

func (f *realFolder) step(name string, old *engine.Stamp, work func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.before != nil {
		if err := f.before(name); err != nil {
			return err
		}
	}
	if now := f.stamp(name); (now == nil) != (old == nil) || (now != nil && *now != *old) {
		return engine.ErrChanged
	}
	return work()
}

func (f *realFolder) Write(_ context.Context, name string, old *engine.Stamp, content io.Reader) error {
	data, err := io.ReadAll(content)
	if err == nil && old == nil {
		err = f.step(name, nil, func() error {
			defer func() { old = f.stamp(name) }()
			return errors.Join(os.MkdirAll(f.at(path.Dir(name)), 0o755), os.WriteFile(f.at(name), nil, 0o644))
		})
	}
	if err != nil {
		return err
	}
	return f.step(name, old, func() error {
		f.writes = append(f.writes, name)
		return os.WriteFile(f.at(name), data, 0o644)
	})
}

func (f *realFolder) Remove(_ context.Context, name string, old *engine.Stamp) error {
	return f.step(name, old, func() error { return os.Remove(f.at(name)) })
}

type texts = map[string]string

// folderRig is an engine with a folder on disk.
type folderRig struct {
	*rig
	folder *realFolder
	// onPage is what the folder held at each page step.
	onPage []texts
	saves  int
}

func openFolderRig(t *testing.T, content texts) *folderRig {
	t.Helper()
	t.Parallel()
	r := &folderRig{rig: &rig{TB: t, disk: crashdisk.Holding(nil), model: enginetest.NewModel(done)}, folder: &realFolder{dir: t.TempDir()}}
	r.put(content)
	r.restart()
	do(r.rig, api.ConnectionsPut, storyConnection)
	return r
}

func (r *folderRig) restart() {
	r.Helper()
	opened, err := engine.Open(engine.Ports{Disk: r.disk, HTTP: r.model, App: watchingPages{&pages{}, r}, Folders: r.folder}, nil)
	r.must(err)
	r.Engine = opened
	r.Cleanup(func() { _ = opened.Close() }) // Its disk may have crashed.
}

// put saves files as the user would. Each save has a time of its own, long past.
func (r *folderRig) put(content texts) {
	r.Helper()
	for name, text := range content {
		r.saves++
		saved := time.Unix(1_600_000_000+int64(r.saves), 0)
		r.must(errors.Join(os.MkdirAll(r.folder.at(path.Dir(name)), 0o755), os.WriteFile(r.folder.at(name), []byte(text), 0o644),
			os.Chtimes(r.folder.at(name), saved, saved)))
	}
}

// onDisk gives an empty folder with a slash.
func (r *folderRig) onDisk() texts {
	r.Helper()
	found := texts{}
	r.must(fs.WalkDir(os.DirFS(r.folder.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		delete(found, path.Dir(name)+"/")
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(r.folder.at(name))
			found[name] = string(content)
		} else if err == nil && entry.IsDir() && name != "." {
			found[name+"/"] = ""
		}
		return err
	}))
	return found
}

func (r *folderRig) inThread(id string) texts {
	r.Helper()
	found := texts{}
	for name, content := range r.contents(id) {
		found[name] = string(content)
	}
	return found
}

func (r *folderRig) linked(atOnce bool) string {
	r.Helper()
	id := do(r.rig, api.ThreadsCreate, api.CreateParams{Connection: storyConnection.ID, Model: enginetest.ModelName, Title: "Linked"}).ID
	do(r.rig, api.FolderLinkTo, api.LinkParams{Thread: id, FolderLink: api.FolderLink{Folder: "one", Name: "project", AtOnce: atOnce}})
	return id
}

// edit changes the workspace. An empty text deletes.
func (r *folderRig) edit(id string, content texts) {
	r.Helper()
	for name, text := range content {
		if text == "" {
			do(r.rig, api.FilesDelete, api.DeleteParams{Thread: id, Path: name})
		} else {
			do(r.rig, api.FilesWrite, api.WriteParams{Thread: id, Path: name, Data: new([]byte(text))})
		}
	}
}

func (r *folderRig) state(id string) api.FolderState {
	r.Helper()
	return do(r.rig, api.FolderGet, api.FolderParams{Thread: id})
}

func (r *folderRig) apply(id string, paths ...string) api.Applied {
	r.Helper()
	return do(r.rig, api.FolderApply, api.ApplyParams{Thread: id, Paths: paths})
}

// wantPending takes each change as its state and path.
func (r *folderRig) wantPending(id string, want ...string) {
	r.Helper()
	var got []string
	for _, change := range r.state(id).Changes {
		got = append(got, string(change.State)+" "+change.Path)
	}
	same(r.rig, "the changes that wait", got, want)
}

// wantTold looks in the model's last request.
func (r *folderRig) wantTold(text string) {
	r.Helper()
	requests := r.model.Requests()
	if sent := requests[len(requests)-1].Messages; !slices.ContainsFunc(sent, func(m enginetest.Message) bool { return strings.Contains(m.Text, text) }) {
		r.Fatalf("The model was not told %q: %+v", text, sent)
	}
}

func writing(name, content string) enginetest.Reply {
	return enginetest.Call("write", texts{"path": name, "content": content})
}
