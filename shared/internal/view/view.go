// Package view gives a command a private, writable view of a workspace. It reads only
// what the command touches, and holds every name and size to the workspace's rules.
package view

import (
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/workspace"
)

// View is guarded by the lock of the store that it reads. The methods of its nodes take
// that lock; its own methods expect it to be held.
type View struct {
	lock    sync.Locker
	now     func() time.Time
	scratch *scratch
	base    workspace.Tree
	root    *node
	lastID  uint32
	closed  bool

	// files and bytes count the entries that the view would be stored as, once counted is set.
	files, bytes int64
	counted      bool
	refusals     []string
	// dropped holds the paths of a copy that the workspace cannot have.
	dropped []string
}

// New reads nothing yet. What is written goes to memory, and past a few megabytes to the file that spill opens.
func New(base workspace.Tree, lock sync.Locker, now func() time.Time, spill func() (port.File, error)) *View {
	v := &View{lock: lock, now: now, scratch: &scratch{open: spill}, base: base}
	v.root = v.mirror(workspace.File{Mode: fs.ModeDir | 0o755})
	return v
}

// Root is the workspace's folder.
func (v *View) Root() port.Node { return v.root }

// Base is the tree that the view's changes are relative to.
func (v *View) Base() workspace.Tree { return v.base }

// Close makes every later use of a node fail.
func (v *View) Close() error {
	v.closed = true
	return v.scratch.close()
}

// Refusals says, once, why the view refused what it did. A command sees only an errno.
func (v *View) Refusals() []string {
	refusals := v.refusals
	v.refusals = nil
	return refusals
}

const mostRefusals = 3

// locked runs an operation of a node, and gives its error a number.
func (v *View) locked(work func() error) error {
	v.lock.Lock()
	defer v.lock.Unlock()
	if v.closed {
		return port.ErrIO
	}
	err := work()
	if _, numbered := errors.AsType[port.Errno](err); numbered || err == nil {
		return err
	}
	switch {
	case api.KindOf(err) == api.Limit, errors.Is(err, port.ErrDiskFull):
		return v.refuse(port.ErrNoSpace, err)
	case api.KindOf(err) == api.Invalid:
		return v.refuse(port.ErrInvalid, err)
	}
	return v.refuse(port.ErrIO, err)
}

func (v *View) refuse(errno port.Errno, cause error) error {
	if len(v.refusals) < mostRefusals && !slices.Contains(v.refusals, cause.Error()) {
		v.refusals = append(v.refusals, cause.Error())
	}
	return errno
}

// grow counts more entries and bytes, or refuses them.
func (v *View) grow(files, bytes int64) (err error) {
	if !v.counted {
		if v.files, v.bytes, err = v.base.Totals(); err != nil {
			return err
		}
		v.counted = true
	}
	if files > 0 || bytes > 0 {
		if err := workspace.CheckTotals(v.files+files, v.bytes+bytes); err != nil {
			return err
		}
	}
	v.files, v.bytes = v.files+files, v.bytes+bytes
	return nil
}
