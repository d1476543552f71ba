package view

import (
	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

const (
	pageBytes = 4 << 10
	// Wasm memory never shrinks, so only the first pages are kept in it.
	pagesInMemory = 1024
	// mostPages also bounds the files that are removed but still open.
	mostPages = api.MaxWorkspaceBytes/pageBytes + api.MaxFiles
)

// page names a part of the scratch.
type page int32

// scratch holds what a view has written.
type scratch struct {
	open   func() (port.File, error)
	memory [][]byte
	file   port.File
	count  page
	free   []page
}

func (s *scratch) add(data []byte) (page, error) {
	if len(s.free) == 0 {
		if err := s.extend(); err != nil {
			return 0, err
		}
	}
	last := len(s.free) - 1
	p := s.free[last]
	if err := s.write(p, data, 0); err != nil {
		return 0, err
	}
	s.free = s.free[:last]
	return p, nil
}

func (s *scratch) extend() (err error) {
	switch {
	case s.count >= mostPages:
		return api.Errorf(api.Limit, "one command cannot hold more than %d GiB of changes", api.MaxWorkspaceBytes>>30)
	case s.count < pagesInMemory:
		s.memory = append(s.memory, make([]byte, pageBytes))
	case s.file == nil:
		if s.file, err = s.open(); err != nil {
			return err
		}
	}
	s.drop(s.count)
	s.count++
	return nil
}

func (s *scratch) drop(p page) { s.free = append(s.free, p) }

func (s *scratch) read(p page, into []byte, within int64) (err error) {
	if p < pagesInMemory {
		copy(into, s.memory[p][within:])
	} else if count, failure := s.file.ReadAt(into, p.inFile()+within); count < len(into) {
		err = failure
	}
	return err
}

func (s *scratch) write(p page, data []byte, within int64) (err error) {
	if p < pagesInMemory {
		copy(s.memory[p][within:], data)
	} else {
		_, err = s.file.WriteAt(data, p.inFile()+within)
	}
	return err
}

func (p page) inFile() int64 { return int64(p-pagesInMemory) * pageBytes }

func (s *scratch) close() error {
	file := s.file
	if *s = (scratch{}); file == nil {
		return nil
	}
	return file.Close()
}
