package crashdisk

import (
	"io"
	"io/fs"
	"slices"
)

const sectorBytes = 512

// content is one file, as reads see it and as the medium has it.
type content struct {
	cache, medium []byte
	// exists means that the medium has the file.
	exists, open bool
	unflushed    []change
}

// change is whole sectors as a write left them, or without data a new size.
type change struct {
	offset int
	data   []byte
}

func resized(data []byte, size int) []byte {
	if size > cap(data) {
		data = slices.Grow(data, 2*size-len(data))
	}
	return append(data, make([]byte, max(0, size-len(data)))...)[:size]
}

func (c *content) write(data []byte, offset int) {
	if len(data) == 0 {
		return
	}
	end := offset + len(data)
	c.cache = resized(c.cache, max(len(c.cache), end))
	copy(c.cache[offset:], data)
	from, to := offset/sectorBytes*sectorBytes, min(len(c.cache), (end+sectorBytes-1)/sectorBytes*sectorBytes)
	c.unflushed = append(c.unflushed, change{from, slices.Clone(c.cache[from:to])})
}

// writeBack puts on the medium the changes that keep chooses, and forgets the rest.
func (c *content) writeBack(keep func() bool) {
	c.exists = c.exists || keep()
	for _, change := range c.unflushed {
		if change.data == nil && keep() {
			c.medium = resized(c.medium, change.offset)
		}
		for sector := range slices.Chunk(change.data, sectorBytes) {
			if keep() {
				c.medium = resized(c.medium, max(len(c.medium), change.offset+len(sector)))
				copy(c.medium[change.offset:], sector)
			}
			change.offset += len(sector)
		}
	}
	c.unflushed = nil
}

func (c *content) forgetCache() { c.cache = append(c.cache[:0], c.medium...) }

type file struct {
	*content
	disk   *Disk
	name   string
	closed bool
}

func (f *file) use(work func() error) error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	switch {
	case f.closed:
		return fs.ErrClosed
	case f.disk.active == Crash:
		return errCrashed
	}
	return work()
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.use(func() error {
		if n = copy(p, f.cache[min(offset, int64(len(f.cache))):]); n < len(p) {
			return io.EOF
		}
		return nil
	})
	return n, err
}

func (f *file) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.use(func() error {
		f.disk.operate()
		switch n = len(p); f.disk.active {
		case Frozen:
			n = 0
		case Full:
			n = min(n, max(0, len(f.cache)-int(offset)))
		default:
		}
		if f.write(p[:n], int(offset)); n < len(p) {
			return f.disk.fail(errFull)
		}
		return f.disk.outcome()
	})
	return n, err
}

func (f *file) Size() (size int64, err error) {
	err = f.use(func() error {
		size = int64(len(f.cache))
		return nil
	})
	return size, err
}

func (f *file) Truncate(size int64) error {
	return f.use(func() error {
		if f.disk.operate(); f.disk.full() && int(size) > len(f.cache) {
			return f.disk.fail(errFull)
		}
		f.cache = resized(f.cache, int(size))
		f.unflushed = append(f.unflushed, change{offset: int(size)})
		return f.disk.outcome()
	})
}

func (f *file) Sync() error {
	return f.use(func() error {
		d := f.disk
		d.flushedAt = append(d.flushedAt, d.operations)
		d.operate()
		d.flushes[f.name]++
		switch d.active {
		case Crash:
			return d.outcome()
		case FailedFlush:
			d.active = ""
			f.writeBack(d.chooser([]Loss{Drop, Drop, Tear, Keep}[d.random.IntN(4)]))
			if d.random.IntN(4) == 0 {
				f.forgetCache() // Some systems read the medium again.
			}
			return d.fail(errFlush)
		default:
			f.writeBack(d.chooser(Keep))
			f.medium = resized(f.medium, len(f.cache))
			return nil
		}
	})
}

func (f *file) Close() error {
	return f.use(func() error {
		f.closed, f.open = true, false
		return nil
	})
}
