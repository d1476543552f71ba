//go:build js && wasm

package opfs

import (
	"io"
	"syscall/js"
	"unsafe"

	"bobbin/wasm/internal/jsbridge"
)

// These imports work on Go's memory in place, and return -1 after an exception.
// Sizes and offsets are float64 because an int64 would cross as a BigInt.

//go:wasmimport opfs read
//go:noescape
func hostRead(handle int32, offset float64, buffer unsafe.Pointer, length int32) float64

//go:wasmimport opfs write
//go:noescape
func hostWrite(handle int32, offset float64, buffer unsafe.Pointer, length int32) float64

//go:wasmimport opfs size
func hostSize(handle int32) float64

//go:wasmimport opfs truncate
func hostTruncate(handle int32, size float64) float64

//go:wasmimport opfs flush
func hostFlush(handle int32) float64

//go:wasmimport opfs close
func hostClose(handle int32) float64

// file is a sync access handle, which is exclusive and so is also the file's lock.
type file struct {
	host   js.Value
	name   string
	handle int32
}

func (f file) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := f.result("read", hostRead(f.handle, float64(offset), unsafe.Pointer(unsafe.SliceData(buffer)), int32(len(buffer))))
	if err == nil && int(n) < len(buffer) {
		err = io.EOF
	}
	return int(n), err
}

func (f file) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.result("write", hostWrite(f.handle, float64(offset), unsafe.Pointer(unsafe.SliceData(data)), int32(len(data))))
	return int(n), err
}

func (f file) Size() (int64, error) { return f.result("size", hostSize(f.handle)) }

func (f file) Truncate(size int64) error {
	_, err := f.result("truncate", hostTruncate(f.handle, float64(size)))
	return err
}

func (f file) Sync() error {
	_, err := f.result("flush", hostFlush(f.handle))
	return err
}

func (f file) Close() error {
	_, err := f.result("close", hostClose(f.handle))
	return err
}

func (f file) result(op string, returned float64) (int64, error) {
	if returned < 0 {
		return 0, failure(op, f.name, jsbridge.ToError(f.host.Get("thrown")))
	}
	return int64(returned), nil
}
