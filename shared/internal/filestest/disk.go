// Package filestest gives the tests of files and of the index real SQLite in a temporary folder.
package filestest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"bobbin/shared/internal/port"
)

// Disk is a port.Disk on a folder. It counts flushes instead of waiting for them.
type Disk struct {
	Dir     string
	Flushes int
}

// Open implements port.Disk.
func (d *Disk) Open(name string, create bool) (port.File, error) {
	flags := os.O_RDWR
	if create {
		flags |= os.O_CREATE
	}
	opened, err := os.OpenFile(filepath.Join(d.Dir, name), flags, 0o600)
	if err != nil {
		return nil, err
	}
	return file{File: opened, disk: d}, nil
}

// Size implements port.Disk.
func (d *Disk) Size(name string) (int64, error) {
	return sizeOf(os.Stat(filepath.Join(d.Dir, name)))
}

// Remove implements port.Disk.
func (d *Disk) Remove(name string) error {
	if err := os.Remove(filepath.Join(d.Dir, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// List implements port.Disk.
func (d *Disk) List() ([]string, error) { return fs.Glob(os.DirFS(d.Dir), "*") }

type file struct {
	*os.File
	disk *Disk
}

func (f file) Size() (int64, error) { return sizeOf(f.Stat()) }

func (f file) Sync() error {
	f.disk.Flushes++
	return nil
}

func sizeOf(info fs.FileInfo, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
