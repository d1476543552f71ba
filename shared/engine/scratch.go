package engine

import "errors"

// scratchFile holds what a command has written and not yet saved. It is named as an upload is, so that a crash leaves none for long.
type scratchFile struct {
	File
	remove func() error
}

func (ts *transfers) openScratch(source string) (File, error) {
	ts.sweepOnce()
	disk, name := ts.engine.ports.Disk, uploadPrefix+source
	file, err := disk.Open(name, true)
	if err != nil {
		return nil, err
	}
	return scratchFile{File: file, remove: func() error { return disk.Remove(name) }}, nil
}

func (f scratchFile) Close() error { return errors.Join(f.File.Close(), f.remove()) }
