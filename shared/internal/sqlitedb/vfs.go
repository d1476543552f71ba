package sqlitedb

import (
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"bobbin/shared/internal/port"
)

// diskVFS is SQLite's view of a Disk, for one connection. The engine owns the
// disk alone and opens a database once, so it needs no locks and no shared memory.
type diskVFS struct {
	disk port.Disk
	// open holds the files by name, so that a broken connection cannot keep them.
	open map[string]*diskFile
	// failure is the disk's latest error, which SQLite reduces to a code.
	failure error
	// gathers is set during a commit, whose writes to the log wait in pending.
	gathers bool
	pending gathered
}

func (v *diskVFS) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if name == "" {
		return nil, flags, sqlite3.CANTOPEN // Temporary tables stay in memory.
	}
	file, err := v.disk.Open(name, false)
	if err != nil && (flags&vfs.OPEN_CREATE == 0 || !errors.Is(err, fs.ErrNotExist)) {
		return nil, flags, v.note(err)
	}
	opened := &diskFile{vfs: v, name: name}
	if err == nil {
		opened.file = file
	}
	v.open[name] = opened
	return opened, flags, nil
}

func (v *diskVFS) Delete(name string, _ bool) error { return v.note(v.disk.Remove(name)) }

func (v *diskVFS) Access(name string, _ vfs.AccessFlag) (bool, error) {
	_, err := v.disk.Size(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, v.note(err)
}

func (*diskVFS) FullPathname(name string) (string, error) { return name, nil }

func (v *diskVFS) note(err error) error {
	if err != nil {
		v.failure = err
	}
	return err
}

func (v *diskVFS) closeAll() {
	for _, file := range v.open {
		_ = file.Close()
	}
}

// diskFile is made on its first write, so that reading a database changes
// nothing and works on a full disk. Until then file is nil.
type diskFile struct {
	vfs  *diskVFS
	name string
	file port.File
}

func (f *diskFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.vfs.drain(); err != nil {
		return 0, err
	}
	if f.file == nil {
		return 0, io.EOF
	}
	n, err := f.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, f.vfs.note(err)
}

func (f *diskFile) WriteAt(p []byte, offset int64) (int, error) {
	if f.vfs.gathers && strings.HasSuffix(f.name, logSuffix) {
		if err := f.vfs.gather(f, p, offset); err != nil {
			return 0, err
		}
		return len(p), nil
	}
	if err := f.vfs.drain(); err != nil {
		return 0, err
	}
	return f.write(p, offset)
}

func (f *diskFile) write(p []byte, offset int64) (int, error) {
	if f.file == nil {
		file, err := f.vfs.disk.Open(f.name, true)
		if err != nil {
			return 0, f.vfs.note(err)
		}
		f.file = file
	}
	n, err := f.file.WriteAt(p, offset)
	return n, f.vfs.note(err)
}

func (f *diskFile) Size() (int64, error) {
	if err := f.vfs.drain(); err != nil {
		return 0, err
	}
	if f.file == nil {
		return 0, nil
	}
	size, err := f.file.Size()
	return size, f.vfs.note(err)
}

func (f *diskFile) Truncate(size int64) error {
	if err := f.vfs.drain(); err != nil {
		return err
	}
	if f.file == nil {
		return nil
	}
	return f.vfs.note(f.file.Truncate(size))
}

func (f *diskFile) Sync(vfs.SyncFlag) error {
	if err := f.vfs.drain(); err != nil {
		return err
	}
	if f.file == nil {
		return nil
	}
	return f.vfs.note(f.file.Sync())
}

func (f *diskFile) Close() error {
	err := f.vfs.drain()
	delete(f.vfs.open, f.name)
	if f.file == nil {
		return err
	}
	return errors.Join(err, f.vfs.note(f.file.Close()))
}

func (*diskFile) Lock(vfs.LockLevel) error         { return nil }
func (*diskFile) Unlock(vfs.LockLevel) error       { return nil }
func (*diskFile) CheckReservedLock() (bool, error) { return false, nil }
func (*diskFile) SectorSize() int                  { return 4096 }

// DeviceCharacteristics claims no power-safe overwrite, so SQLite pads each commit
// to a sector's end and a torn write cannot reach back into an earlier commit.
func (*diskFile) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return vfs.IOCAP_UNDELETABLE_WHEN_OPEN
}
