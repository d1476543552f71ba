package sqlitedb

import (
	"errors"
	"io"
	"io/fs"
	"strings"

	"bobbin/shared/internal/port"
)

const logSuffix = "-wal"

// Owner is the database that a file belongs to: itself, or the one whose log,
// journal or copy it is. A database's name ends in ".db".
func Owner(file string) (name string, ok bool) {
	stem, _, ok := strings.Cut(file, ".db")
	return stem + ".db", ok
}

// Remove deletes a closed database with its log and its copies. It needs no free
// space. The database goes first, so a crash leaves at most files without an owner.
func Remove(disk port.Disk, name string) error {
	if err := disk.Remove(name); err != nil {
		return DiskError(err)
	}
	files, err := disk.List()
	if err != nil {
		return DiskError(err)
	}
	for _, file := range files {
		if owner, ok := Owner(file); ok && owner == name {
			if err := disk.Remove(file); err != nil {
				return DiskError(err)
			}
		}
	}
	return nil
}

// SetAside moves a closed, damaged database and its log to another name.
func SetAside(disk port.Disk, name, aside string) error {
	for _, suffix := range []string{"", logSuffix} {
		file, err := disk.Open(name+suffix, false)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return DiskError(err)
		}
		if err := errors.Join(writeCopy(disk, aside+suffix, file), DiskError(file.Close())); err != nil {
			return err
		}
	}
	return Remove(disk, name)
}

func writeCopy(disk port.Disk, name string, from io.ReaderAt) error {
	file, err := disk.Open(name, true)
	if err != nil {
		return DiskError(err)
	}
	if err = file.Truncate(0); err == nil {
		err = copyFile(file, from)
	}
	return DiskError(errors.Join(err, file.Close()))
}
