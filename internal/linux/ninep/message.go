package ninep

import "encoding/binary"

// The types of request in 9P2000.L that a Linux client sends. A reply's type is one more.
const (
	tlerror   = 6
	tstatfs   = 8
	tlopen    = 12
	tlcreate  = 14
	tsymlink  = 16
	tmknod    = 18
	treadlink = 22
	tgetattr  = 24
	tsetattr  = 26
	treaddir  = 40
	tfsync    = 50
	tlock     = 52
	tgetlock  = 54
	tlink     = 70
	tmkdir    = 72
	trenameat = 74
	tunlinkat = 76
	tversion  = 100
	tattach   = 104
	tflush    = 108
	twalk     = 110
	tread     = 116
	twrite    = 118
	tclunk    = 120
)

// headerBytes is a message's size, type and tag.
const headerBytes = 7

// request reads the fields of a message from the guest. One that is missing sets broken, and reads as zero.
type request struct {
	rest   []byte
	broken bool
}

func (r *request) bytes(size int) []byte {
	if size > len(r.rest) {
		r.broken, r.rest = true, nil
		return make([]byte, min(size, 8))
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *request) u16() uint16  { return binary.LittleEndian.Uint16(r.bytes(2)) }
func (r *request) u32() uint32  { return binary.LittleEndian.Uint32(r.bytes(4)) }
func (r *request) i64() int64   { return int64(binary.LittleEndian.Uint64(r.bytes(8))) }
func (r *request) text() string { return string(r.bytes(int(r.u16()))) }

// reply is a message that is being written.
type reply struct{ data []byte }

func (r *reply) u8(value byte)    { r.data = append(r.data, value) }
func (r *reply) u16(value uint16) { r.data = binary.LittleEndian.AppendUint16(r.data, value) }

func (r *reply) u32(values ...uint32) {
	for _, value := range values {
		r.data = binary.LittleEndian.AppendUint32(r.data, value)
	}
}

func (r *reply) i64(values ...int64) {
	for _, value := range values {
		r.data = binary.LittleEndian.AppendUint64(r.data, uint64(value))
	}
}

func (r *reply) text(value string) {
	r.u16(uint16(len(value)))
	r.data = append(r.data, value...)
}

// counted writes what fill adds after its length.
func (r *reply) counted(fill func() error) error {
	r.u32(0)
	start := len(r.data)
	err := fill()
	binary.LittleEndian.PutUint32(r.data[start-4:], uint32(len(r.data)-start))
	return err
}
