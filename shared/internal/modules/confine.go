package modules

import (
	"bytes"
	"encoding/binary"

	"bobbin/shared/api"
)

const (
	wasmHeader = "\x00asm\x01\x00\x00\x00"
	pageBytes  = 64 << 10
	// A table takes memory too.
	mostTables, mostTableEntries = 4, 1 << 20

	importSection, tableSection, memorySection, exportSection = 2, 4, 5, 7
	functionKind, memoryKind                                  = 0, 2
)

// Check reports whether wasm has the form of a WASI command.
func Check(wasm []byte) error {
	_, err := confine(wasm, 1<<32)
	return err
}

// confine writes limits into a module's memory and tables, so that every host enforces the same ones.
func confine(wasm []byte, memoryBytes int64) ([]byte, error) {
	if !bytes.HasPrefix(wasm, []byte(wasmHeader)) {
		return nil, api.Errorf(api.Invalid, "it is not a WebAssembly module")
	}
	out, isCommand := append(make([]byte, 0, len(wasm)+32), wasmHeader...), false
	for in := (&reader{data: wasm[len(wasmHeader):]}); len(in.data) > 0; {
		id, body := in.byte(), in.sized()
		section := &reader{data: body, err: in.err}
		switch id {
		case importSection:
			section.checkImports()
		case tableSection:
			body = section.limited(mostTables, mostTableEntries, true)
		case memorySection:
			body = section.limited(1, uint64(memoryBytes/pageBytes), false)
		case exportSection:
			isCommand = section.exportsCommand()
		}
		if section.err != nil {
			return nil, section.err
		}
		out = append(binary.AppendUvarint(append(out, id), uint64(len(body))), body...)
	}
	if !isCommand {
		return nil, api.Errorf(api.Invalid, "it is not a WASI command, which exports _start and memory")
	}
	return out, nil
}

// reader gives zeros after its first error.
type reader struct {
	data []byte
	err  error
}

var errMalformed = api.Errorf(api.Invalid, "its WebAssembly is malformed or cut short")

func (r *reader) fail(err error) {
	if r.data = nil; r.err == nil {
		r.err = err
	}
}

func (r *reader) take(size uint64) (taken []byte) {
	if size > uint64(len(r.data)) {
		r.fail(errMalformed)
		return []byte{0}
	}
	taken, r.data = r.data[:size], r.data[size:]
	return taken
}

func (r *reader) byte() byte { return r.take(1)[0] }

func (r *reader) sized() []byte { return r.take(r.number()) }

func (r *reader) number() uint64 {
	value, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.fail(errMalformed)
		return 0
	}
	r.data = r.data[size:]
	return value
}

func (r *reader) checkImports() {
	for count := r.number(); count > 0 && r.err == nil; count-- {
		from, name, kind, _ := r.sized(), r.sized(), r.byte(), r.number()
		if string(from) != "wasi_snapshot_preview1" || kind != functionKind {
			r.fail(api.Errorf(api.Invalid, "it imports %.64q from %.64q, and only WASI preview 1 is there; build it for wasip1", name, from))
		}
	}
}

func (r *reader) exportsCommand() bool {
	var start, memory bool
	for count := r.number(); count > 0 && r.err == nil; count-- {
		name, kind, _ := string(r.sized()), r.byte(), r.number()
		start, memory = start || (name == "_start" && kind == functionKind), memory || (name == "memory" && kind == memoryKind)
	}
	return start && memory
}

// limited rewrites a section of memories, or of tables, each of which begins with its type.
func (r *reader) limited(mostCount, most uint64, typed bool) []byte {
	const hasMaximum = 1
	count := r.number()
	if count > mostCount {
		r.fail(api.Errorf(api.Invalid, "it has too many memories or tables"))
	}
	out := binary.AppendUvarint(nil, count)
	for ; count > 0 && r.err == nil; count-- {
		if typed {
			out = append(out, r.byte())
		}
		flags, minimum, maximum := r.byte(), r.number(), most
		switch {
		case flags > hasMaximum:
			r.fail(api.Errorf(api.Invalid, "it has a shared or 64-bit memory or table"))
		case minimum > most:
			r.fail(api.Errorf(api.Limit, "it asks for more memory at its start than the limit allows"))
		case flags == hasMaximum:
			maximum = min(r.number(), most)
		}
		out = binary.AppendUvarint(binary.AppendUvarint(append(out, hasMaximum), minimum), maximum)
	}
	return out
}
