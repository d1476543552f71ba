package sqlitedb

// SQLite writes each page of a commit to the log in two calls, and in a browser each call costs
// far more than its bytes. So while a commit runs, writes that follow one another become one.

// mostGathered bounds the memory that a large commit holds.
const mostGathered = 256 << 10

// gathered is data for one place in a file, which the disk has not been given yet.
type gathered struct {
	file   *diskFile
	offset int64
	data   []byte
	// failure lasts to the commit's end. SQLite took the write for done, and ignores the errors of some later calls.
	failure error
}

// gathering runs a commit. Nothing stays behind it, so no later call can fail for what it wrote.
func (v *diskVFS) gathering(commit func() error) error {
	v.gathers = true
	defer func() { v.gathers, v.pending = false, gathered{data: v.pending.data[:0]} }()
	if err := commit(); err != nil {
		return err
	}
	return DiskError(v.drain())
}

func (v *diskVFS) gather(file *diskFile, data []byte, offset int64) error {
	pending := &v.pending
	if pending.file != file || pending.offset+int64(len(pending.data)) != offset || len(pending.data) >= mostGathered {
		if err := v.drain(); err != nil {
			return err
		}
		pending.file, pending.offset = file, offset
	}
	pending.data = append(pending.data, data...)
	return nil
}

// drain comes before every other use of the disk, so that the disk sees all in SQLite's order.
func (v *diskVFS) drain() error {
	if pending := v.pending; pending.file != nil {
		_, err := pending.file.write(pending.data, pending.offset)
		v.pending = gathered{data: pending.data[:0], failure: err}
	}
	return v.pending.failure
}
