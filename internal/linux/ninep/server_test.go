package ninep

import (
	"encoding/binary"
	"testing"

	"bobbin/shared/engine"
)

// folder is a Node that holds itself under every name.
type folder struct{ engine.Node }

func (folder) Stat() engine.NodeInfo                { return engine.NodeInfo{ID: 1} }
func (f folder) Lookup(string) (engine.Node, error) { return f, nil }

// ask returns the errno of a request's reply.
func ask(s *Server, kind byte, fields func(*reply)) engine.Errno {
	message := reply{[]byte{0, 0, 0, 0, kind, 1, 0}}
	fields(&message)
	if answer := s.Serve(message.data); answer[4] == tlerror+1 {
		return engine.Errno(binary.LittleEndian.Uint32(answer[headerBytes:]))
	}
	return 0
}

func walk(s *Server, from, to uint32, name string) engine.Errno {
	return ask(s, twalk, func(r *reply) { r.u32(from, to); r.u16(1); r.text(name) })
}

func TestAHandleReachesNothingOnceItsShareIsWithdrawn(t *testing.T) {
	var s Server
	s.Resume(map[uint32]uint32{0: 0})
	s.Share(7, 1000).Root = folder{}
	if walk(&s, 0, 1, "7") != 0 || walk(&s, 1, 2, "a") != 0 || walk(&s, 0, 3, "8") != engine.ErrNoEntry {
		t.Fatal("the root does not hold exactly its share")
	}
	s.Withdraw(7)
	for from, name := range []string{"7", "a", "b"} {
		if walk(&s, uint32(from), 9, name) == 0 {
			t.Errorf("the handle %d still reaches %s", from, name)
		}
	}
}

func TestEveryShortMessageGetsAnAnswerWithItsTag(t *testing.T) {
	for kind := range 256 {
		for size := range 40 {
			var s Server
			s.Resume(map[uint32]uint32{0: 0})
			message := append([]byte{0, 0, 0, 0, byte(kind), 1, 2, 0, 0, 0, 0}, make([]byte, size)...)
			for i := range size {
				message[11+i] = 0xff
			}
			answer := s.Serve(message[:headerBytes+size])
			if int(binary.LittleEndian.Uint32(answer)) != len(answer) || answer[5] != 1 || answer[6] != 2 {
				t.Fatalf("%x is answered with %x", message, answer)
			}
		}
	}
}
