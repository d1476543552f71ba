package pack

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"bobbin/shared/api"
	"bobbin/shared/internal/modules"
	"bobbin/shared/internal/objects"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/sqlitedb"
	"bobbin/shared/internal/workspace"
)

// The library is apart from the host store, which is checked whole at a start.
const (
	libraryFile = "packs.db"
	damagedFile = "packs-damaged.db"
)

var librarySchema = sqlitedb.Schema{ID: 0x42624e50, Steps: []func(*sqlitedb.DB) error{sqlitedb.SQL(`
	CREATE TABLE packs (name TEXT PRIMARY KEY, enabled INTEGER NOT NULL, root TEXT NOT NULL, body TEXT NOT NULL) STRICT;
	CREATE TABLE objects (pack TEXT NOT NULL, digest BLOB NOT NULL, record BLOB NOT NULL, UNIQUE (pack, digest)) STRICT;
`)}}

// Library holds the installed packs. It is safe for concurrent use, and has no file until the first is installed.
type Library struct {
	disk port.Disk
	// listed is read at every step of a turn, which must not wait for an installation.
	listed atomic.Pointer[[]api.Pack]

	mu sync.Mutex
	db *sqlitedb.DB
	// ran is the runtime that ran last, by its sha256.
	ran    modules.Program
	ranSum string
}

// OpenLibrary sets a damaged library aside, since threads can go on without their packs.
func OpenLibrary(disk port.Disk) (*Library, error) {
	l := &Library{disk: disk}
	l.listed.Store(&[]api.Pack{})
	if _, err := disk.Size(libraryFile); errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	// A crash may have left it half made.
	db, err := sqlitedb.Open(disk, libraryFile, librarySchema, true)
	if l.db = db; err == nil {
		if err = l.relist(); err != nil {
			_ = db.Close()
			l.db = nil
		}
	}
	if api.KindOf(err) == api.Corrupt {
		err = sqlitedb.SetAside(disk, libraryFile, damagedFile)
	}
	return l, err
}

// Close closes the library.
func (l *Library) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		return nil
	}
	return l.db.Close()
}

// Check says what is wrong with the library, or was.
func (l *Library) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db != nil {
		return notCorrupt(l.db.Check())
	} else if _, err := l.disk.Size(damagedFile); err == nil {
		return errors.New("the store of packs was damaged, and was set aside as " + damagedFile + "; install the packs again")
	}
	return nil
}

// notCorrupt keeps the library's damage from being taken for that of the thread that met it.
func notCorrupt(err error) error {
	if api.KindOf(err) == api.Corrupt {
		return api.Errorf(api.Conflict, "%s; install the pack again", err.Error())
	}
	return err
}

func (l *Library) relist() error {
	packs := []api.Pack{}
	err := l.db.Query("SELECT body, enabled FROM packs ORDER BY name", nil, func(row sqlitedb.Row) error {
		var pack api.Pack
		err := row.Scan(sqlitedb.JSON{Value: &pack}, &pack.Enabled)
		pack.Asks = asks(pack)
		packs = append(packs, pack)
		return err
	})
	if err == nil {
		l.listed.Store(&packs)
	}
	return err
}

// List gives every pack, by name. The slice must not be changed.
func (l *Library) List() []api.Pack { return *l.listed.Load() }

// Enabled lists the packs that threads can use.
func (l *Library) Enabled() []api.Pack {
	return slices.DeleteFunc(slices.Clone(l.List()), func(pack api.Pack) bool { return !pack.Enabled })
}

// Find takes a name in any spelling.
func (l *Library) Find(name string) (api.Pack, error) {
	packs, clean := l.List(), Name(name)
	if at := slices.IndexFunc(packs, func(pack api.Pack) bool { return pack.Name == clean }); at >= 0 {
		return packs[at], nil
	}
	return api.Pack{}, api.Errorf(api.NotFound, "No pack %.80q is installed.", name)
}

func (l *Library) write(work func() error) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.db == nil {
		if l.db, err = sqlitedb.Open(l.disk, libraryFile, librarySchema, true); err != nil {
			return err
		}
	}
	// A commit that is reported as failed may have happened.
	return notCorrupt(cmp.Or(l.db.Tx(work), l.relist()))
}

// CheckRoom refuses a pack that cannot stand beside those that are installed.
func (l *Library) CheckRoom(pack api.Pack) error {
	others := slices.DeleteFunc(slices.Clone(l.List()), func(other api.Pack) bool { return other.Name == pack.Name })
	if len(others) >= api.MaxPacks {
		return api.Errorf(api.Limit, "%d packs are installed, which is the limit; remove one", len(others))
	}
	for _, other := range others {
		for _, tool := range pack.Tools {
			if HasTool(other, tool.Name) {
				return api.Errorf(api.Conflict, "the pack %s already has a tool %s; remove that pack first", other.Name, tool.Name)
			}
		}
	}
	return nil
}

// Install adds a pack, enabled, in place of any of its name.
func (l *Library) Install(c *Candidate) error {
	pack := c.Pack
	pack.Asks = nil
	return l.write(func() error {
		if err := cmp.Or(l.CheckRoom(pack), l.delete(pack.Name)); err != nil {
			return err
		}
		tree, added := workspace.Open(packObjects{l.db, pack.Name}, ""), make([]workspace.Change, len(c.files))
		for at, f := range c.files {
			err := f.read(func(content io.Reader) error {
				// A browser tells no permissions, so a script is known by its first line.
				mode, peeking := workspace.DefaultMode, bufio.NewReader(content)
				if start, _ := peeking.Peek(2); string(start) == "#!" {
					mode |= 0o111
				}
				stored, err := tree.Store(mode, peeking)
				added[at] = workspace.Change{Path: f.path, After: &stored}
				return err
			})
			if err != nil {
				return err
			}
		}
		tree, err := tree.Apply(added)
		if err != nil {
			return err
		}
		return l.db.Exec("INSERT INTO packs VALUES (?, 1, ?, ?)", pack.Name, tree.Root(), sqlitedb.JSON{Value: pack})
	})
}

// Enable turns a pack on or off.
func (l *Library) Enable(name string, on bool) error {
	return l.write(func() error { return l.db.Exec("UPDATE packs SET enabled = ? WHERE name = ?", on, name) })
}

// Remove deletes a pack, and gives its space back.
func (l *Library) Remove(name string) error {
	return l.write(func() error {
		if err := l.delete(name); err != nil {
			return err
		}
		return l.db.Script("PRAGMA incremental_vacuum")
	})
}

func (l *Library) delete(name string) error {
	if err := l.db.Exec("DELETE FROM packs WHERE name = ?", name); err != nil {
		return err
	}
	return l.db.Exec("DELETE FROM objects WHERE pack = ?", name)
}

// packObjects is one pack's objects.Backend.
type packObjects struct {
	db   *sqlitedb.DB
	pack string
}

func (o packObjects) Get(id objects.Digest) (record []byte, err error) {
	found, err := o.db.Get("SELECT record FROM objects WHERE pack = ? AND digest = ?", []any{o.pack, id[:]}, &record)
	if err == nil && !found {
		err = objects.Damaged(id, "is missing")
	}
	return record, err
}

func (o packObjects) Has(id objects.Digest) (bool, error) {
	return o.db.Get("SELECT 1 FROM objects WHERE pack = ? AND digest = ?", []any{o.pack, id[:]})
}

func (o packObjects) Put(id objects.Digest, record []byte) error {
	return o.db.Exec("INSERT OR IGNORE INTO objects VALUES (?, ?, ?)", o.pack, id[:], record)
}
