package engine

import (
	"errors"
	"strings"
	"sync"
)

const scratchPrefix = "upload-"

// scratch makes the files that hold an upload, or what a command has written and not yet saved, since wasm memory never shrinks.
type scratch struct {
	disk  Disk
	sweep sync.Once
}

// sweepOnce removes those that a crash left behind.
func (s *scratch) sweepOnce() {
	s.sweep.Do(func() {
		names, _ := s.disk.List() // What is missed now is swept after the next start.
		for _, name := range names {
			if strings.HasPrefix(name, scratchPrefix) {
				_ = s.disk.Remove(name)
			}
		}
	})
}

// open makes a file that is removed when it is closed.
func (s *scratch) open(id string) (File, error) {
	s.sweepOnce()
	name := scratchPrefix + id
	file, err := s.disk.Open(name, true)
	if err != nil {
		return nil, err
	}
	return scratchFile{File: file, remove: func() error { return s.disk.Remove(name) }}, nil
}

type scratchFile struct {
	File
	remove func() error
}

func (f scratchFile) Close() error { return errors.Join(f.File.Close(), f.remove()) }
