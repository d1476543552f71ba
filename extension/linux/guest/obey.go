//go:build linux

package main

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"bobbin/internal/linux/wire"
)

// obey carries out one frame of the host.
func (s *server) obey(frame wire.Frame) {
	switch frame.Kind {
	case wire.Wake:
		wake(frame.Body)
	case wire.Ping:
		s.send(wire.Pong, frame.ID, []byte{s.busy()})
	case wire.Prepare:
		if err := s.prepare(frame.ID, binary.LittleEndian.Uint32(frame.Body), frame.Body[4] == 1); err != nil {
			s.send(wire.Failed, frame.ID, []byte(err.Error()))
		}
	case wire.Vacate:
		if r, known := s.rooms[frame.ID]; known && s.enter(s.hall) == nil {
			r.vacate()
			delete(s.rooms, frame.ID)
		}
	default:
		if at := slices.IndexFunc(s.shells, func(sh *shell) bool { return sh.id == frame.ID }); at >= 0 {
			s.shells[at].obey(frame)
		}
	}
}

func (s *shell) obey(frame wire.Frame) {
	switch frame.Kind {
	case wire.Run:
		s.running, s.unwritten = true, bytes.Clone(frame.Body)
	case wire.Input:
		const mostTyped = 4 << 20
		if len(s.typed) < mostTyped {
			s.typed = append(s.typed, frame.Body...)
		}
	case wire.Resize:
		size := unix.Winsize{Col: binary.LittleEndian.Uint16(frame.Body), Row: binary.LittleEndian.Uint16(frame.Body[2:])}
		_ = unix.IoctlSetWinsize(s.output, unix.TIOCSWINSZ, &size)
	default:
		s.kill()
	}
	s.feed()
}

func (s *server) enter(r room) error {
	if s.inside == r {
		return nil
	}
	s.inside = room{}
	err := r.enter()
	if err == nil {
		s.inside = r
	}
	return err
}

func (s *server) prepare(id, number uint32, terminal bool) (err error) {
	r, known := s.rooms[number]
	if !known {
		s.inside = room{}
		if r, err = newRoom(s.hall, number); err != nil {
			return err
		}
		s.rooms[number], s.inside = r, r
	}
	if err := s.enter(r); err != nil {
		return err
	}
	sh, err := startShell(id, r, terminal)
	if err == nil {
		s.shells = append(s.shells, sh)
	}
	return err
}

// busy is 1 if anything would go on by itself.
func (s *server) busy() byte {
	if slices.ContainsFunc(s.shells, func(sh *shell) bool { return !sh.isWaiting() }) {
		return 1
	}
	return 0
}

// wake mends what a snapshot or a pause leaves stale: the clock, and random numbers that would repeat.
func wake(body []byte) {
	now := unix.NsecToTimespec(int64(binary.LittleEndian.Uint64(body)))
	_ = unix.ClockSettime(unix.CLOCK_REALTIME, &now)
	entropy := struct {
		bits, size int32
		seed       [32]byte
	}{256, 32, [32]byte(body[8:])}
	random, err := unix.Open("/dev/urandom", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		defer unix.Close(random)
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(random), unix.RNDADDENTROPY, uintptr(unsafe.Pointer(&entropy)))
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(random), unix.RNDRESEEDCRNG, 0)
	}
}

// readFile gives the start of one of the kernel's files, or nothing.
func readFile(path string) string {
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(file)
	var text [4096]byte
	size, _ := unix.Read(file, text[:])
	return string(text[:max(size, 0)])
}
