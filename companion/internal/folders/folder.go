package folders

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"bobbin/shared/engine"
)

// folder is one piece of work on a linked folder. A Root keeps a link from leading out. As one
// could still lead into .git, each name is checked too, before and after it is opened.
type folder struct {
	root *os.Root
	// own is the host's folder. It holds the keys, so it is out of reach even where it lies inside.
	own fs.FileInfo
}

// A file is written under a name like this, and renamed once it is whole.
var unfinished = regexp.MustCompile(`^\.bobbin-[0-9a-f]{16}\.tmp$`)

func unfinishedName(name string) string {
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf(".bobbin-%x.tmp", digest[:8])
}

func (f folder) Close() error { return f.root.Close() }

// within runs work in the folder at a path, which with create is made if need be.
func (f folder) within(path string, create bool, work func(*os.Root) error) error {
	at, err := f.root.OpenRoot(".")
	for name := range strings.FieldsFuncSeq(path, func(char rune) bool { return char == '/' }) {
		if err != nil {
			break
		}
		above := at
		at, err = f.enter(above, name, create)
		_ = above.Close()
	}
	if err != nil {
		return err
	}
	defer at.Close()
	return work(at)
}

func (f folder) enter(above *os.Root, name string, create bool) (*os.Root, error) {
	seen, err := look(above, name)
	if create && errors.Is(err, fs.ErrNotExist) {
		if err = above.Mkdir(name, 0o777); err == nil || errors.Is(err, fs.ErrExist) {
			seen, err = look(above, name)
			err = cmp.Or(err, syncFolder(above))
		}
	}
	if err != nil {
		return nil, err
	}
	if !seen.IsDir() || os.SameFile(seen, f.own) {
		return nil, inTheWayError{name}
	}
	inside, err := above.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := inside.Stat("."); err != nil || !os.SameFile(seen, opened) {
		return nil, errors.Join(engine.ErrChanged, inside.Close())
	}
	return inside, nil
}

func look(in *os.Root, name string) (fs.FileInfo, error) {
	// Windows would drop a final dot or space, and so take the name for another.
	if _, err := filepath.Localize(name); err != nil || (runtime.GOOS == "windows" && strings.TrimRight(name, ". ") != name) {
		return nil, fmt.Errorf("this system does not allow the name %q", name)
	}
	return in.Lstat(name)
}

// inTheWayError counts as missing, as what was asked for is.
type inTheWayError struct{ name string }

func (e inTheWayError) Error() string {
	return fmt.Sprintf("%q is a link, or something else that is not used", e.name)
}

func (inTheWayError) Unwrap() error { return fs.ErrNotExist }

func (f folder) List(_ context.Context, path string) (entries []engine.FolderEntry, err error) {
	err = f.within(path, false, func(in *os.Root) error {
		found, err := fs.ReadDir(in.FS(), ".")
		for _, entry := range found {
			info, err := entry.Info()
			if errors.Is(err, fs.ErrNotExist) || unfinished.MatchString(entry.Name()) {
				continue
			} else if err != nil {
				return err
			}
			entries = append(entries, engine.FolderEntry{
				Name: entry.Name(), File: info.Mode().IsRegular(), Executable: info.Mode()&0o100 != 0,
				Folder: info.IsDir() && !os.SameFile(info, f.own),
			})
		}
		return err
	})
	return entries, err
}

func (f folder) Stat(_ context.Context, paths []string) ([]*engine.Stamp, error) {
	stamps, byFolder := make([]*engine.Stamp, len(paths)), map[string][]int{}
	for at, file := range paths {
		above, _ := path.Split(file)
		byFolder[above] = append(byFolder[above], at)
	}
	for above, places := range byFolder {
		err := f.within(above, false, func(in *os.Root) error {
			for _, at := range places {
				if info, err := in.Lstat(path.Base(paths[at])); err == nil && info.Mode().IsRegular() {
					stamps[at] = new(stampOf(info))
				} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return stamps, nil
}

func stampOf(info fs.FileInfo) engine.Stamp {
	return engine.Stamp{Size: info.Size(), Modified: info.ModTime().UnixMilli()}
}

func (f folder) Read(_ context.Context, file string) (content io.ReadCloser, err error) {
	above, name := path.Split(file)
	err = f.within(above, false, func(in *os.Root) error {
		seen, err := look(in, name)
		if err != nil {
			return err
		} else if !seen.Mode().IsRegular() {
			return inTheWayError{name}
		}
		opened, err := in.Open(name)
		if err != nil {
			return err
		}
		if info, err := opened.Stat(); err != nil || !os.SameFile(seen, info) {
			return errors.Join(engine.ErrChanged, opened.Close())
		}
		content = opened
		return nil
	})
	return content, err
}

// expect describes the file that old does, and fails if anything else is there. With no old, nothing may be.
func expect(in *os.Root, name string, old *engine.Stamp) (fs.FileInfo, error) {
	info, err := look(in, name)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case err != nil && !missing:
		return nil, err
	case missing != (old == nil), !missing && (!info.Mode().IsRegular() || stampOf(info) != *old):
		return nil, engine.ErrChanged
	}
	return info, nil
}

func (f folder) Write(_ context.Context, file string, old *engine.Stamp, content io.Reader) error {
	above, name := path.Split(file)
	return f.within(above, old == nil, func(in *os.Root) error {
		was, err := expect(in, name, old)
		if err != nil {
			return err
		} else if was != nil && was.Mode()&0o200 == 0 {
			return errors.New("it is read-only")
		}
		temp := unfinishedName(name)
		_ = in.Remove(temp) // One that a kill left behind.
		if err = writeNew(in, temp, was, content); err == nil {
			_, err = expect(in, name, old)
		}
		if err == nil {
			err = in.Rename(temp, name)
		}
		if err != nil {
			_ = in.Remove(temp)
			return err
		}
		return syncFolder(in)
	})
}

// writeNew gives the file the permissions of like, if there is one.
func writeNew(in *os.Root, name string, like fs.FileInfo, content io.Reader) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := in.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if like != nil {
		_ = file.Chmod(mode) // It undoes the umask, on a disk that has permissions.
	}
	if _, err = io.Copy(file, content); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (f folder) Remove(_ context.Context, file string, old *engine.Stamp) error {
	above, name := path.Split(file)
	return f.within(above, false, func(in *os.Root) error {
		if old != nil {
			if _, err := expect(in, name, old); err != nil {
				return err
			}
		} else if info, err := look(in, name); err != nil || !info.IsDir() {
			return cmp.Or[error](err, inTheWayError{name})
		}
		if err := in.Remove(name); err != nil {
			return err
		}
		return syncFolder(in)
	})
}

// syncFolder is durable.SyncDir for a Root.
func syncFolder(in *os.Root) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	opened, err := in.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(opened.Sync(), opened.Close())
}
