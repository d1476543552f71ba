package diskcopy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"bobbin/shared/engine"
)

// Update implements engine.Copy. It opens no content that the folder has at that path already.
func (f *Folder) Update(ctx context.Context, version string, entries []engine.CopyEntry) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, entry := range entries {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := f.put(entry); err != nil {
			return fmt.Errorf("%.200q could not be copied for it: %w", entry.Path, cause(err))
		}
	}
	f.version = version
	clear(f.changed)
	return nil
}

// cause leaves out the host's path.
func cause(err error) error {
	if failed, named := errors.AsType[*fs.PathError](err); named {
		return failed.Err
	}
	return err
}

func (f *Folder) put(entry engine.CopyEntry) error {
	parent, name, err := f.parentOf(entry.Path, !entry.Gone)
	if parent == nil || err != nil {
		return err
	}
	old := parent.children[name]
	if old != nil && !entry.Gone && old.is(entry) {
		return nil
	}
	if old != nil {
		if err := f.root.RemoveAll(entry.Path); err != nil {
			return err
		}
		delete(parent.children, name)
	}
	var made *held
	switch {
	case entry.Gone:
		return nil
	case entry.Mode.IsDir():
		made, err = f.makeFolder(entry.Path)
	default:
		made, err = f.makeFile(entry)
	}
	if err == nil {
		parent.children[name] = made
	}
	return err
}

func (h *held) is(entry engine.CopyEntry) bool {
	if h.mode.IsDir() {
		return entry.Mode.IsDir()
	}
	return h.digest != "" && h.digest == entry.Digest && h.mode == entry.Mode
}

// parentOf goes only by what is known to be a folder, so no path leads through a link. It gives nil for one that is missing.
func (f *Folder) parentOf(at string, create bool) (parent *held, name string, err error) {
	parent, walked := f.top, ""
	for {
		name, rest, deeper := strings.Cut(at, "/")
		switch {
		case name == "" || name == "." || name == "..":
			return nil, "", fs.ErrInvalid
		case !deeper:
			return parent, name, nil
		}
		at, walked = rest, path.Join(walked, name)
		if next := parent.children[name]; next == nil || !next.mode.IsDir() {
			if !create {
				return nil, "", nil
			}
			if err := f.put(engine.CopyEntry{Path: walked, Mode: fs.ModeDir}); err != nil {
				return nil, "", err
			}
		}
		parent = parent.children[name]
	}
}

func (f *Folder) makeFolder(at string) (*held, error) {
	err := f.root.Mkdir(at, folderMode)
	f.watch.add(f.root, at)
	return newFolder(), err
}

func (f *Folder) makeFile(entry engine.CopyEntry) (*held, error) {
	write := f.writeFile
	if entry.Mode.Type() == fs.ModeSymlink {
		write = f.writeLink
	}
	info, err := write(entry)
	if err != nil {
		return nil, err
	}
	return &held{mode: entry.Mode, digest: entry.Digest, stamp: stampOf(info)}, nil
}

func (f *Folder) writeLink(entry engine.CopyEntry) (fs.FileInfo, error) {
	target, err := io.ReadAll(entry.Open())
	if err == nil {
		err = f.root.Symlink(string(target), entry.Path)
	}
	if err != nil {
		return nil, err
	}
	return f.root.Lstat(entry.Path)
}

// writeFile never writes over a file, so two names that this disk takes for one are an error.
func (f *Folder) writeFile(entry engine.CopyEntry) (info fs.FileInfo, err error) {
	file, err := f.root.OpenFile(entry.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if entry.Size > 0 {
		if _, err := io.CopyN(file, entry.Open(), entry.Size); err != nil {
			return nil, err
		}
	}
	if err := file.Chmod(entry.Mode.Perm()); err != nil {
		return nil, err
	}
	return file.Stat()
}
