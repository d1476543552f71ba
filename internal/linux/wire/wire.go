// Package wire is what the host and the guest's first process say to each other over the
// virtio console. A frame is a kind, a shell's id, a length and a body. Numbers are little-endian.
package wire

import (
	"encoding/binary"
	"errors"
)

// Kind is what a frame means.
type Kind byte

// From the host.
const (
	// Wake has the time in nanoseconds, and a seed for the kernel's random numbers.
	Wake Kind = 'W'
	// Prepare has a room's number, and one byte that asks for a terminal. It starts a shell that waits for Run.
	Prepare Kind = 'P'
	// Run has the shell's command.
	Run Kind = 'C'
	// Input has what was typed into a terminal, and Resize its columns and rows.
	Input  Kind = 'I'
	Resize Kind = 'S'
	// Kill ends a shell with all that it started.
	Kill Kind = 'K'
	// Vacate has a room in place of a shell, and frees all that is in it.
	Vacate Kind = 'V'
	// Ping asks for a Pong.
	Ping Kind = '?'
)

// From the guest.
const (
	// Pong has one byte, which is 1 while anything but a waiting shell is there.
	Pong   Kind = '!'
	Output Kind = 'O'
	// Exit has the exit code and the flags, and is a shell's last frame. So is Failed, which has a text.
	Exit   Kind = 'X'
	Failed Kind = 'F'
)

// The flags of Exit.
const (
	OutOfMemory = 1 << iota
	TooManyProcesses
	LeftRunning
)

// FirstUser is the user and group of room 0. A room holds one thread's processes and temporary files.
const FirstUser = 1000

// Frame is one message.
type Frame struct {
	Kind Kind
	ID   uint32
	Body []byte
}

const (
	headerBytes  = 9
	maxBodyBytes = 2 << 20
)

// Append adds the frame's bytes to a buffer.
func (f Frame) Append(to []byte) []byte {
	to = binary.LittleEndian.AppendUint32(append(to, byte(f.Kind)), f.ID)
	return append(binary.LittleEndian.AppendUint32(to, uint32(len(f.Body))), f.Body...)
}

// Stream cuts bytes into frames.
type Stream struct{ rest []byte }

// Feed passes on each frame that the data completes. A body is valid only during its call.
func (s *Stream) Feed(data []byte, each func(Frame)) error {
	if len(s.rest) > 0 {
		data = append(s.rest, data...)
	}
	fed := len(data)
	for len(data) >= headerBytes {
		size := binary.LittleEndian.Uint32(data[5:])
		if size > maxBodyBytes {
			return errors.New("a frame is too long")
		}
		end := headerBytes + int(size)
		if len(data) < end {
			break
		}
		each(Frame{Kind: Kind(data[0]), ID: binary.LittleEndian.Uint32(data[1:]), Body: data[headerBytes:end]})
		data = data[end:]
	}
	if len(data) == fed && len(s.rest) > 0 {
		s.rest = data
	} else {
		s.rest = append([]byte(nil), data...)
	}
	return nil
}
