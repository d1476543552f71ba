package sqlitedb

import (
	"errors"

	"github.com/ncruces/go-sqlite3"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// DiskError words a failure of the Disk port for the user. Its kind is api.Unavailable.
func DiskError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, port.ErrDiskFull):
		return api.Errorf(api.Unavailable, "The %w. Free some disk space, or delete threads that you no longer need.", port.ErrDiskFull)
	}
	return api.Errorf(api.Unavailable, "The storage failed (%w). Check the disk, and try again.", err)
}

// explain gives one of SQLite's errors its API kind, and passes others on.
func (db *DB) explain(err error) error {
	var code sqlite3.ExtendedErrorCode
	if _, explained := errors.AsType[*api.Error](err); explained || !errors.As(err, &code) {
		return err
	}
	switch {
	case code.Code() == sqlite3.CORRUPT, code.Code() == sqlite3.NOTADB, code == sqlite3.IOERR_DATA, code == sqlite3.IOERR_SHORT_READ:
		return api.Errorf(api.Corrupt, "%s is damaged: a page is missing or does not match its checksum", db.name)
	case code.Code() == sqlite3.IOERR, code.Code() == sqlite3.CANTOPEN, code.Code() == sqlite3.FULL:
		db.failed = true
		if db.vfs.failure != nil {
			err = db.vfs.failure
		}
		return DiskError(err)
	}
	return api.Errorf(api.Internal, "%s: %w", db.name, err)
}
