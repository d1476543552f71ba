//go:build js && wasm

// Command bare opens one SQLite file on OPFS and reads a row. It is the floor for the
// engine's start, and so uses none of the engine's packages.
package main

import (
	"io"
	"syscall/js"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

func main() {
	host := js.Global().Get("bobbinHost")
	vfs.Register("opfs", oneFile{host.Get("handle")})
	conn, err := sqlite3.Open("file:bare.db?vfs=opfs")
	check(err)
	check(conn.Exec(`PRAGMA journal_mode = memory; CREATE TABLE IF NOT EXISTS notes AS SELECT 'opened' AS text`))
	query, _, err := conn.Prepare("SELECT text FROM notes")
	check(err)
	query.Step()
	host.Set("text", query.ColumnText(0))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// oneFile is both the file system and its only file, a sync access handle.
type oneFile struct{ handle js.Value }

func (f oneFile) Open(_ string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	return f, flags, nil
}

func (f oneFile) ReadAt(p []byte, at int64) (int, error) {
	buffer := js.Global().Get("Uint8Array").New(len(p))
	n := f.handle.Call("read", buffer, map[string]any{"at": at}).Int()
	if js.CopyBytesToGo(p, buffer); n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f oneFile) WriteAt(p []byte, at int64) (int, error) {
	buffer := js.Global().Get("Uint8Array").New(len(p))
	js.CopyBytesToJS(buffer, p)
	return f.handle.Call("write", buffer, map[string]any{"at": at}).Int(), nil
}

func (f oneFile) Size() (int64, error)    { return int64(f.handle.Call("getSize").Int()), nil }
func (f oneFile) Truncate(to int64) error { f.handle.Call("truncate", to); return nil }
func (f oneFile) Sync(vfs.SyncFlag) error { f.handle.Call("flush"); return nil }

func (oneFile) Delete(string, bool) error                       { return nil }
func (oneFile) Access(string, vfs.AccessFlag) (bool, error)     { return false, nil }
func (oneFile) FullPathname(name string) (string, error)        { return name, nil }
func (oneFile) Close() error                                    { return nil }
func (oneFile) Lock(vfs.LockLevel) error                        { return nil }
func (oneFile) Unlock(vfs.LockLevel) error                      { return nil }
func (oneFile) CheckReservedLock() (bool, error)                { return false, nil }
func (oneFile) SectorSize() int                                 { return 4096 }
func (oneFile) DeviceCharacteristics() vfs.DeviceCharacteristic { return 0 }
