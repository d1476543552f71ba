package view

import (
	"errors"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
)

// Take makes a change that a command made in a copy. What the workspace's rules refuse is
// left out, and Refusals and Store tell of it. It takes the lock.
func (v *View) Take(entry port.CopyEntry) error {
	err := v.take(entry)
	switch errno, numbered := errors.AsType[port.Errno](err); {
	case !numbered, errno == port.ErrIO:
		return err
	case entry.Gone:
		return nil
	}
	return v.locked(func() error {
		v.dropped = append(v.dropped, strings.ToValidUTF8(entry.Path, "\uFFFD"))
		return nil
	})
}

func (v *View) take(entry port.CopyEntry) error {
	names := strings.Split(norm.NFC.String(entry.Path), "/")
	folder, name := v.root, names[len(names)-1]
	var same *node
	err := v.locked(func() (err error) {
		for _, above := range names[:len(names)-1] {
			if folder, err = folder.existing(above); err != nil {
				return err
			}
		}
		old, err := folder.child(name)
		switch {
		case old == nil:
			return err
		case !entry.Gone && old.mode.Type() == entry.Mode.Type() && old.mode.Type() != fs.ModeSymlink:
			same = old
			return nil
		}
		return folder.removeAll(name)
	})
	if err != nil || entry.Gone {
		return err
	}
	if same == nil {
		var target []byte
		if entry.Mode.Type() == fs.ModeSymlink {
			if target, err = io.ReadAll(io.LimitReader(entry.Open(), api.MaxPathBytes+1)); err != nil {
				return err
			}
		}
		made, err := folder.Make(name, entry.Mode, string(target))
		if err != nil {
			return err
		}
		same = made.(*node)
	}
	if !entry.Mode.IsRegular() {
		return nil
	}
	return same.rewrite(entry)
}

func (n *node) removeAll(name string) error {
	if child := n.entries[name]; child.mode.IsDir() {
		if err := child.load(); err != nil {
			return err
		}
		for below, entry := range child.entries {
			if entry == nil {
				continue
			}
			if err := child.removeAll(below); err != nil {
				return err
			}
		}
	}
	return n.remove(name)
}

// rewrite reads nothing of a file that does not fit. That, like one that is not read to its end, stays as it was.
func (n *node) rewrite(entry port.CopyEntry) error {
	file := &handle{node: n}
	err := n.view.locked(func() error {
		n.cut, n.written = true, true
		if err := n.resize(entry.Size); err != nil {
			return err
		}
		return n.resize(0)
	})
	if err == nil && entry.Size > 0 {
		_, err = io.Copy(io.NewOffsetWriter(file, 0), io.LimitReader(entry.Open(), entry.Size))
	}
	switch {
	case errors.Is(err, port.ErrTooLarge), errors.Is(err, port.ErrNoSpace):
		return nil
	case err != nil:
		return err
	}
	return n.view.locked(func() error {
		n.cut, n.mode = false, entry.Mode.Perm()
		return nil
	})
}
