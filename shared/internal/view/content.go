package view

import (
	"io"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// handle is an open file.
type handle struct {
	*node
	closed bool
}

func (n *node) Open() (content port.Content, err error) {
	err = n.view.locked(func() error {
		if n.mode.IsDir() {
			return port.ErrIsFolder
		}
		n.opens++
		content = &handle{node: n}
		return nil
	})
	return content, err
}

func (h *handle) Close() error {
	return h.view.locked(func() error {
		if !h.closed {
			h.closed = true
			h.opens--
			h.freeIfUnused()
		}
		return nil
	})
}

func (n *node) freeIfUnused() {
	if n.opens > 0 {
		return
	}
	if n.stored = nil; n.links == 0 {
		n.dropPages(0)
	}
}

func (h *handle) ReadAt(into []byte, offset int64) (count int, err error) {
	err = h.view.locked(func() error {
		count, err = h.read(into, offset)
		return err
	})
	if err == nil && count < len(into) {
		err = io.EOF
	}
	return count, err
}

func (h *handle) WriteAt(data []byte, offset int64) (int, error) {
	if err := h.view.locked(func() error { return h.write(data, offset) }); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (h *handle) Truncate(size int64) error {
	return h.view.locked(func() error {
		if size == h.size && size > 0 {
			return nil
		}
		h.cut = h.cut && size > 0
		return h.resize(size)
	})
}

// read gives as much as the file has.
func (n *node) read(into []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, port.ErrInvalid
	}
	into = into[:max(0, min(int64(len(into)), n.size-offset))]
	for rest := into; len(rest) > 0; {
		part := rest[:min(int64(len(rest)), pageBytes-offset%pageBytes)]
		var err error
		if page, written := n.pages[offset/pageBytes]; written {
			err = n.view.scratch.read(page, part, offset%pageBytes)
		} else {
			err = n.readOrigin(part, offset)
		}
		if err != nil {
			return 0, err
		}
		rest, offset = rest[len(part):], offset+int64(len(part))
	}
	return len(into), nil
}

func (n *node) readOrigin(into []byte, offset int64) error {
	clear(into)
	if offset >= n.kept {
		return nil
	}
	if n.stored == nil {
		n.stored = n.view.base.Reader(*n.origin)
	}
	_, err := n.stored.ReadAt(into[:min(int64(len(into)), n.kept-offset)], offset)
	return err
}

func (n *node) write(data []byte, offset int64) error {
	if offset < 0 {
		return port.ErrInvalid
	}
	if len(data) == 0 {
		return nil
	}
	if err := n.resize(max(n.size, min(offset, api.MaxFileBytes)+int64(len(data)))); err != nil {
		n.cut = true
		return err
	}
	for len(data) > 0 {
		part := data[:min(int64(len(data)), pageBytes-offset%pageBytes)]
		if err := n.writePage(offset/pageBytes, part, offset%pageBytes); err != nil {
			n.cut = true
			return err
		}
		data, offset = data[len(part):], offset+int64(len(part))
	}
	return nil
}

func (n *node) writePage(index int64, data []byte, within int64) error {
	scratch := n.view.scratch
	if page, written := n.pages[index]; written {
		return scratch.write(page, data, within)
	}
	var whole [pageBytes]byte
	if len(data) < pageBytes {
		if err := n.readOrigin(whole[:], index*pageBytes); err != nil {
			return err
		}
	}
	copy(whole[within:], data)
	added, err := scratch.add(whole[:])
	if err != nil {
		return err
	}
	if n.pages == nil {
		n.pages = map[int64]page{}
	}
	n.pages[index] = added
	return nil
}

func (n *node) resize(size int64) error {
	switch {
	case size < 0:
		return port.ErrInvalid
	case size > api.MaxFileBytes:
		return n.view.refuse(port.ErrTooLarge, api.Errorf(api.Limit,
			"%q cannot be larger than %d MiB; split it into smaller files", n.parent.pathOf(n.name), api.MaxFileBytes>>20))
	}
	if err := n.view.grow(0, int64(n.links)*(size-n.size)); err != nil {
		return err
	}
	shrunk := size < n.size
	n.size, n.kept, n.written, n.modified = size, min(n.kept, size), true, n.view.now()
	if !shrunk {
		return nil
	}
	n.dropPages((size + pageBytes - 1) / pageBytes)
	// What is cut off must read as zeros if the file grows again.
	if page, written := n.pages[size/pageBytes]; written {
		return n.view.scratch.write(page, make([]byte, pageBytes-size%pageBytes), size%pageBytes)
	}
	return nil
}

func (n *node) dropPages(from int64) {
	for index, page := range n.pages {
		if index >= from {
			n.view.scratch.drop(page)
			delete(n.pages, index)
		}
	}
}
