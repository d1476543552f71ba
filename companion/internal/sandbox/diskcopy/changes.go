package diskcopy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
)

// Changes implements engine.Copy. If anything was written, it compares every stamp, as a write
// through a hard link names no other file. It reads only the files whose stamps differ.
func (f *Folder) Changes(ctx context.Context, take func(engine.CopyEntry) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	began := time.Now()
	if !f.watch.sawAny() {
		return nil
	}
	// A file's time comes from a clock that moves in ticks, so a write just after a look may leave it the same.
	const tick = 20 * time.Millisecond
	s := scan{Folder: f, ctx: ctx, doubtFrom: f.since.Add(-tick).UnixNano()}
	_ = os.Chmod(f.Path(), folderMode) // The command may have taken the permissions away. If that stands, the listing fails.
	err := s.folder(f.root, f.top, "")
	for _, found := range slices.Concat(s.gone, s.present) {
		if err == nil {
			err = s.report(found, take)
		}
	}
	if err != nil {
		f.watch.close()
		return err
	}
	f.since = began
	return nil
}

// scan is one comparison of the folder with what it is known to have.
type scan struct {
	*Folder
	ctx           context.Context
	doubtFrom     int64
	gone, present []difference
}

// difference is a name that is not as it was. now is nil if it is gone.
type difference struct {
	parent *held
	path   string
	now    *held
}

const mostDifferences = 8 * api.MaxFiles

func (s *scan) folder(folder *os.Root, known *held, at string) error {
	names, err := namesIn(folder)
	if err != nil {
		return err
	}
	slices.Sort(names)
	for name := range known.children {
		if _, there := slices.BinarySearch(names, name); !there {
			s.gone = append(s.gone, difference{parent: known, path: path.Join(at, name)})
		}
	}
	for _, name := range names {
		if len(s.present) > mostDifferences {
			return fmt.Errorf("it made more than %d files and folders", mostDifferences)
		}
		// In a terminal, a file can go between the listing and the look at it. The next scan finds that.
		if err := s.entry(folder, known, at, name); err != nil && !hasMoved(err) {
			return err
		}
	}
	return context.Cause(s.ctx)
}

func hasMoved(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (s *scan) entry(folder *os.Root, parent *held, above, name string) error {
	info, err := folder.Lstat(name)
	if err != nil {
		return err
	}
	known := parent.children[name]
	if !info.IsDir() {
		if now := stampOf(info); known == nil || known.stamp != now || now.nanos >= s.doubtFrom {
			s.present = append(s.present, difference{parent, path.Join(above, name), &held{mode: modeOf(info, known), stamp: now}})
		}
		return nil
	}
	at := path.Join(above, name)
	if info.Mode()&ownerAll != ownerAll {
		if err := folder.Chmod(name, folderMode); err != nil {
			return err
		}
	}
	if known == nil || !known.mode.IsDir() {
		known = newFolder()
		s.present = append(s.present, difference{parent, at, known})
	}
	if len(at) > api.MaxPathBytes {
		return nil // The workspace refuses it, with all that it holds.
	}
	below, err := enter(folder, name)
	if err != nil {
		return err
	}
	defer below.Close()
	s.watch.add(below, ".")
	return s.folder(below, known, at)
}

func modeOf(info fs.FileInfo, before *held) fs.FileMode {
	switch mode := info.Mode(); {
	case mode.Type() == fs.ModeSymlink:
		return fs.ModeSymlink | fs.ModePerm
	case runtime.GOOS != "windows" || !mode.IsRegular():
		return mode.Type() | mode.Perm()
	case before != nil && before.mode.IsRegular():
		return before.mode
	}
	return 0o644
}

// report notes a difference only once it is taken.
func (s *scan) report(d difference, take func(engine.CopyEntry) error) (err error) {
	name, entry := path.Base(d.path), engine.CopyEntry{Path: d.path, Gone: d.now == nil}
	if entry.Gone {
		if err = take(entry); err == nil {
			s.changed[d.path] = true
			delete(d.parent.children, name)
		}
		return err
	}
	entry.Mode, entry.Size = d.now.mode, d.now.stamp.size
	if entry.Size <= api.MaxFileBytes && (entry.Mode.IsRegular() || entry.Mode.Type() == fs.ModeSymlink) {
		content, plain, err := s.open(entry)
		if hasMoved(err) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%.200q could not be read: %w", d.path, cause(err))
		}
		defer content.Close()
		entry.Open = func() io.Reader { return io.NewSectionReader(content, 0, entry.Size) }
		sum := sha256.New()
		if _, err := io.Copy(sum, entry.Open()); err != nil {
			return err
		}
		if entry.Digest = hex.EncodeToString(sum.Sum(nil)); plain {
			d.now.digest = entry.Digest
		}
	}
	if old := d.parent.children[name]; old == nil || d.now.digest == "" || !old.is(entry) {
		if err := take(entry); err != nil {
			return err
		}
		s.changed[d.path] = true
	}
	d.parent.children[name] = d.now
	return context.Cause(s.ctx)
}

type content interface {
	io.ReaderAt
	io.Closer
}

type target struct{ *strings.Reader }

func (target) Close() error { return nil }

// open also reports whether the file is as one that the host wrote would be: with one name, and no special bit.
func (s *scan) open(entry engine.CopyEntry) (_ content, plain bool, err error) {
	if !entry.Mode.IsRegular() {
		text, err := s.root.Readlink(entry.Path)
		return target{strings.NewReader(text)}, true, err
	}
	const ownerReads = 0o400
	if entry.Mode&ownerReads == 0 {
		if err := s.root.Chmod(entry.Path, entry.Mode|ownerReads); err != nil {
			return nil, false, err
		}
		defer func() { _ = s.root.Chmod(entry.Path, entry.Mode) }()
	}
	file, err := s.root.OpenFile(entry.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, false, errors.Join(fs.ErrNotExist, file.Close())
	}
	return file, linksOf(info) == 1 && info.Mode()&(fs.ModeSetuid|fs.ModeSetgid|fs.ModeSticky) == 0, nil
}
