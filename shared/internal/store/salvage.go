package store

import (
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/sqlitedb"
)

// OpenDamaged opens a thread that Open has found damaged, for a Snapshot to read what it can.
func OpenDamaged(disk port.Disk, id string) (*Thread, error) {
	db, err := sqlitedb.OpenDamaged(disk, FileName(id), threadSchema)
	if err != nil {
		return nil, err
	}
	return &Thread{db: db, id: id, readAt: never, claimedAt: never}, nil
}
