//go:build js && wasm

package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"syscall/js"

	"bobbin/shared/engine"
	"bobbin/wasm/internal/jsbridge"
)

// folders is the Folders port over the object that wasm/embed/folders.ts makes.
type folders struct{ host js.Value }

var folderErrors = map[string]error{
	"NotFoundError": fs.ErrNotExist, "NoAccess": engine.ErrNoAccess, "Changed": engine.ErrChanged,
}

func ask(ctx context.Context, of js.Value, method string, args ...any) (js.Value, error) {
	answer, err := jsbridge.Await(ctx, of.Call(method, args...))
	if thrown, ok := errors.AsType[*jsbridge.Error](err); ok {
		thrown.Meaning = folderErrors[thrown.Name]
	}
	return answer, err
}

func askJSON[T any](ctx context.Context, of js.Value, method string, arg any) (decoded T, err error) {
	answer, err := ask(ctx, of, method, arg)
	if err == nil {
		err = json.Unmarshal(jsbridge.ToBytes(answer), &decoded)
	}
	return decoded, err
}

func (f folders) Open(ctx context.Context, id string) (engine.Folder, error) {
	opened, err := ask(ctx, f.host, "open", id)
	return folder{opened}, err
}

type folder struct{ host js.Value }

func (folder) Close() error { return nil }

func (f folder) List(ctx context.Context, path string) ([]engine.FolderEntry, error) {
	return askJSON[[]engine.FolderEntry](ctx, f.host, "list", path)
}

func (f folder) Stat(ctx context.Context, paths []string) ([]*engine.Stamp, error) {
	names := make([]any, len(paths))
	for at, path := range paths {
		names[at] = path
	}
	return askJSON[[]*engine.Stamp](ctx, f.host, "stat", names)
}

// pieceBytes is how much crosses to or from JavaScript at a time.
const pieceBytes = 1 << 20

func (f folder) Read(ctx context.Context, path string) (io.ReadCloser, error) {
	file, err := ask(ctx, f.host, "read", path)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(&pieces{left: file.Get("size").Int(), next: func() (js.Value, error) { return ask(ctx, file, "next", pieceBytes) }}), nil
}

type pieces struct {
	next func() (js.Value, error)
	left int
	held []byte
}

func (p *pieces) Read(into []byte) (int, error) {
	if len(p.held) == 0 {
		if p.left <= 0 {
			return 0, io.EOF
		}
		piece, err := p.next()
		if err != nil {
			return 0, err
		}
		p.held, p.left = jsbridge.ToBytes(piece), p.left-pieceBytes
	}
	n := copy(into, p.held)
	p.held = p.held[n:]
	return n, nil
}

func stamp(old *engine.Stamp) any {
	if old == nil {
		return nil
	}
	return map[string]any{"size": old.Size, "modified": old.Modified}
}

func (f folder) Write(ctx context.Context, path string, old *engine.Stamp, content io.Reader) error {
	var parts []any
	for {
		piece, err := io.ReadAll(io.LimitReader(content, pieceBytes))
		if err != nil {
			return err
		}
		if parts = append(parts, jsbridge.FromBytes(piece)); len(piece) < pieceBytes {
			return f.change(ctx, "write", path, stamp(old), parts)
		}
	}
}

func (f folder) Remove(ctx context.Context, path string, old *engine.Stamp) error {
	return f.change(ctx, "remove", path, stamp(old))
}

// change waits even if ctx ends, since the browser would go on with it unseen.
func (f folder) change(ctx context.Context, method string, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := ask(context.WithoutCancel(ctx), f.host, method, args...)
	return err
}
