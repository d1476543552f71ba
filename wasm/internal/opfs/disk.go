//go:build js && wasm

// Package opfs is the Disk port over a folder of the origin private file system, or over one
// that the host gives the same form. Its other half is wasm/embed/disk.ts.
package opfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall/js"

	"bobbin/shared/engine"
	"bobbin/wasm/internal/jsbridge"
)

type disk struct{ host js.Value }

// New wraps the folder that the host has opened.
func New(host js.Value) engine.Disk { return disk{host} }

func (d disk) Open(name string, create bool) (engine.File, error) {
	handle, err := d.await("open", name, create)
	if err != nil {
		return nil, err
	}
	return file{host: d.host, name: name, handle: int32(handle.Int())}, nil
}

func (d disk) Size(name string) (int64, error) {
	size, err := d.await("size", name)
	if err != nil {
		return 0, err
	}
	return int64(size.Float()), nil
}

func (d disk) Remove(name string) error {
	if _, err := d.await("remove", name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (d disk) List() ([]string, error) {
	names, err := d.await("list", ".")
	if err != nil {
		return nil, err
	}
	return jsbridge.ToStrings(names), nil
}

func (d disk) await(op, name string, args ...any) (js.Value, error) {
	result, err := jsbridge.Await(context.Background(), d.host.Call(op, append([]any{name}, args...)...))
	if thrown, ok := errors.AsType[*jsbridge.Error](err); ok {
		return result, failure(op, name, thrown)
	}
	return result, err
}

func failure(op, name string, thrown *jsbridge.Error) error {
	switch thrown.Name {
	case "QuotaExceededError":
		return fmt.Errorf("%s %s: %w", op, name, engine.ErrDiskFull)
	case "NotFoundError":
		thrown.Meaning = fs.ErrNotExist
	}
	return &fs.PathError{Op: op, Path: name, Err: thrown}
}
