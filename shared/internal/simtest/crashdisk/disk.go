// Package crashdisk is an in-memory Disk that keeps the port's promises and no others.
package crashdisk

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"bobbin/shared/internal/port"
)

// Fault is something that goes wrong at an operation: a write, truncation, creation, removal or flush.
type Fault string

// The faults.
const (
	// Crash fails that operation and all later ones, until Restart.
	Crash Fault = "crash"
	// FailedFlush fails the next flush. What it should have written may be lost for
	// good, although reads still return it and later flushes succeed.
	FailedFlush Fault = "failed flush"
	// Full lets no file grow, until Heal.
	Full Fault = "full"
	// Frozen is a full disk that copies on write, so that it cannot overwrite either.
	Frozen Fault = "frozen"
)

// Loss is what a restart does to all that was not flushed.
type Loss string

// The losses.
const (
	Keep Loss = "keep"
	Drop Loss = "drop"
	// Tear keeps any subset of the sectors written and of the changes of size.
	Tear Loss = "tear"
	// Kill ends only the process: what was not flushed is still read, and still at risk.
	Kill Loss = "kill"
)

var (
	errCrashed = errors.New("the machine has crashed")
	errFlush   = errors.New("input/output error")
	errFull    = fmt.Errorf("no space left: %w", port.ErrDiskFull)
)

// Disk implements port.Disk. It is safe for concurrent use.
type Disk struct {
	mu        sync.Mutex
	random    *rand.Rand
	files     map[string]*content
	flushes   map[string]int
	flushedAt []int
	// operations counts what could have gone wrong, and faults what has.
	operations, faults int
	planned, active    Fault
	plannedAt          int
}

// New returns an empty disk whose choices follow from the seed.
func New(seed uint64) *Disk {
	return &Disk{random: rand.New(rand.NewPCG(seed, 0)), files: map[string]*content{}, flushes: map[string]int{}}
}

// Holding returns a disk that has the given files, flushed.
func Holding(files map[string][]byte) *Disk {
	d := New(0)
	for name, data := range files {
		d.files[name] = &content{exists: true, medium: slices.Clone(data), cache: slices.Clone(data)}
	}
	return d
}

// Files copies every file, as reads see it.
func (d *Disk) Files() map[string][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	files := map[string][]byte{}
	for name, file := range d.files {
		files[name] = slices.Clone(file.cache)
	}
	return files
}

func locked[T any](d *Disk, read func() T) T {
	d.mu.Lock()
	defer d.mu.Unlock()
	return read()
}

// Operations counts the operations so far.
func (d *Disk) Operations() int { return locked(d, func() int { return d.operations }) }

// Faults counts the operations that have failed.
func (d *Disk) Faults() int { return locked(d, func() int { return d.faults }) }

// Flushes counts the flushes of one file.
func (d *Disk) Flushes(name string) int { return locked(d, func() int { return d.flushes[name] }) }

// FlushOperations lists the operations, counted from 0, that were flushes.
func (d *Disk) FlushOperations() []int {
	return locked(d, func() []int { return slices.Clone(d.flushedAt) })
}

// Unflushed reports whether any file has changes that a crash could lose.
func (d *Disk) Unflushed() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, file := range d.files {
		if len(file.unflushed) > 0 {
			return true
		}
	}
	return false
}

// Active is the fault that is in force, if any.
func (d *Disk) Active() Fault { return locked(d, func() Fault { return d.active }) }

// Planned reports whether a fault is still to come.
func (d *Disk) Planned() bool { return locked(d, func() bool { return d.planned != "" }) }

// Plan lets some operations pass, and starts a fault at the next. It replaces an earlier plan.
func (d *Disk) Plan(fault Fault, pass int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.planned, d.plannedAt = fault, d.operations+pass
}

// Heal ends the fault that is in force.
func (d *Disk) Heal() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.active = ""
}

// Crash crashes the disk between two operations.
func (d *Disk) Crash() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.active = Crash
}

// Restart brings a crashed disk back, with every file closed.
func (d *Disk) Restart(loss Loss) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.active = ""
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		file := d.files[name]
		if file.open = false; loss == Kill {
			continue
		}
		file.writeBack(d.chooser(loss))
		if file.forgetCache(); !file.exists {
			delete(d.files, name)
		}
	}
}

// chooser says, for each change in turn, whether it reaches the medium.
func (d *Disk) chooser(loss Loss) func() bool {
	if loss != Tear {
		return func() bool { return loss == Keep }
	}
	// A commit has dozens of sectors, so only long odds lose just one of them.
	odds := []float64{0.5, 0.9, 0.99}[d.random.IntN(3)]
	return func() bool { return d.random.Float64() < odds }
}

// Flushed copies what a crash at this moment is sure to keep, of the files whose names have a prefix.
func (d *Disk) Flushed(prefix string) *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	files := map[string][]byte{}
	for name, file := range d.files {
		if file.exists && strings.HasPrefix(name, prefix) {
			files[name] = file.medium
		}
	}
	return Holding(files)
}

// operate counts an operation, and starts the planned fault if it is due.
func (d *Disk) operate() {
	if d.planned != "" && d.operations >= d.plannedAt {
		d.active, d.planned = d.planned, ""
	}
	d.operations++
}

func (d *Disk) fail(err error) error {
	d.faults++
	return err
}

// outcome is the error of an operation that has had its effect, unless the machine went down with it.
func (d *Disk) outcome() error {
	if d.active == Crash {
		return d.fail(errCrashed)
	}
	return nil
}

func (d *Disk) full() bool { return d.active == Full || d.active == Frozen }

// Open implements port.Disk.
func (d *Disk) Open(name string, create bool) (port.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	found := d.files[name]
	switch {
	case d.active == Crash:
		return nil, errCrashed
	case found != nil && found.open:
		panic(name + " was opened twice at once")
	case found == nil && !create:
		return nil, fs.ErrNotExist
	case found == nil:
		if d.operate(); d.full() {
			return nil, d.fail(errFull)
		}
		found = &content{}
		d.files[name] = found
		if err := d.outcome(); err != nil {
			return nil, err
		}
	}
	found.open = true
	return &file{disk: d, name: name, content: found}, nil
}

// Size implements port.Disk.
func (d *Disk) Size(name string) (int64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.active == Crash:
		return 0, errCrashed
	case d.files[name] == nil:
		return 0, fs.ErrNotExist
	}
	return int64(len(d.files[name].cache)), nil
}

// Remove implements port.Disk.
func (d *Disk) Remove(name string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.active == Crash:
		return errCrashed
	case d.files[name] == nil:
		return nil
	case d.files[name].open:
		panic(name + " was removed while it was open")
	}
	if d.operate(); d.active != Crash || d.random.IntN(2) == 0 {
		delete(d.files, name)
	}
	return d.outcome()
}

// List implements port.Disk.
func (d *Disk) List() ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.active == Crash {
		return nil, errCrashed
	}
	names := slices.Sorted(maps.Keys(d.files))
	d.random.Shuffle(len(names), func(a, b int) { names[a], names[b] = names[b], names[a] })
	return names, nil
}
