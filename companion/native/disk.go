package native

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"bobbin/companion/internal/durable"
	"bobbin/shared/engine"
)

// Disk returns the Disk port on a folder that exists. Unlike Open, it does not lock the folder.
func Disk(dir string) engine.Disk { return disk{dir: dir} }

type disk struct{ dir string }

func (d disk) Open(name string, create bool) (engine.File, error) {
	flags := os.O_RDWR
	if create {
		flags |= os.O_CREATE
	}
	opened, err := os.OpenFile(filepath.Join(d.dir, name), flags, 0o600)
	if err != nil {
		return nil, markFull(err)
	}
	return &file{File: opened}, nil
}

func (d disk) Size(name string) (int64, error) {
	return sizeOf(os.Stat(filepath.Join(d.dir, name)))
}

func (d disk) Remove(name string) error {
	if err := os.Remove(filepath.Join(d.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return markFull(err)
	}
	return markFull(durable.SyncDir(d.dir))
}

func (d disk) List() ([]string, error) {
	entries, err := os.ReadDir(d.dir)
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

type file struct {
	*os.File
	// A file that exists may still have been made just before a crash, so
	// every file's first Sync flushes its name too.
	nameSynced bool
}

func (f *file) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(data, offset)
	return n, markFull(err)
}

func (f *file) Size() (int64, error) { return sizeOf(f.Stat()) }

func (f *file) Truncate(size int64) error { return markFull(f.File.Truncate(size)) }

func (f *file) Sync() error {
	err := f.File.Sync()
	if err == nil && !f.nameSynced {
		err = durable.SyncDir(filepath.Dir(f.Name()))
		f.nameSynced = err == nil
	}
	return markFull(err)
}

func sizeOf(info fs.FileInfo, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func markFull(err error) error {
	if isFull(err) {
		return fmt.Errorf("%w: %w", engine.ErrDiskFull, err)
	}
	return err
}
