// Package diskcopy keeps a workspace's files in a folder that commands write to. It trusts nothing
// in there: it goes through os.Root, and takes a link for its text.
package diskcopy

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// Folder is an engine.Copy, but for Close.
type Folder struct {
	root *os.Root

	// mu orders Begin, which is the runner's call, among the calls for a terminal.
	mu      sync.Mutex
	top     *held
	version string
	changed map[string]bool
	watch   *watch
	// since is when a command may first have written without being seen.
	since time.Time
}

// held is what the folder is known to have under one name.
type held struct {
	mode fs.FileMode
	// digest is empty if the content is not known, or if the file cannot stand for a workspace's.
	digest   string
	stamp    stamp
	children map[string]*held
}

// stamp changes when a file does.
type stamp struct {
	inode       uint64
	size, nanos int64
}

func newFolder() *held { return &held{mode: fs.ModeDir, children: map[string]*held{}} }

// Make makes an empty one at a path where nothing is.
func Make(path string) (*Folder, error) {
	if err := os.Mkdir(path, folderMode); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	f := &Folder{root: root, top: newFolder(), changed: map[string]bool{}, watch: newWatch()}
	f.watch.add(root, ".")
	return f, nil
}

const (
	folderMode = 0o755
	ownerAll   = 0o700
)

// Path is where it is.
func (f *Folder) Path() string { return f.root.Name() }

// State implements engine.Copy.
func (f *Folder) State() (string, []string) { return f.version, slices.Collect(maps.Keys(f.changed)) }

// Begin must come just before a command starts: what has been written until then was the host's own doing.
func (f *Folder) Begin() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watch.sawAny()
	f.since = time.Now()
}

// Discard deletes it.
func (f *Folder) Discard() error {
	f.watch.close()
	return errors.Join(f.root.Close(), Remove(f.Path()))
}

// Remove deletes a folder that commands have written to, whatever permissions they have left in it.
func Remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = os.Chmod(path, ownerAll)
	if root, err := os.OpenRoot(path); err == nil {
		unlock(root)
		_ = root.Close()
	}
	return os.RemoveAll(path)
}

// unlock does what it can. The removal after it tells of the rest.
func unlock(folder *os.Root) {
	names, _ := namesIn(folder)
	for _, name := range names {
		if info, err := folder.Lstat(name); err != nil || !info.IsDir() {
			continue
		}
		_ = folder.Chmod(name, ownerAll)
		if below, err := enter(folder, name); err == nil {
			unlock(below)
			_ = below.Close()
		}
	}
}

// enter opens only a folder. Without the dot, it would wait for ever at a pipe that had just taken the folder's place.
func enter(parent *os.Root, name string) (*os.Root, error) { return parent.OpenRoot(name + "/.") }

func namesIn(folder *os.Root) ([]string, error) {
	listing, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	return listing.Readdirnames(0)
}
