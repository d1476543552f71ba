//go:build linux

package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/internal/linux/wire"
)

type server struct {
	console int
	stream  wire.Stream
	// hall is the namespaces of the boot. inside is the room that this thread is in.
	hall, inside room
	rooms        map[uint32]room
	shells       []*shell
	buffer       [32 << 10]byte
	outgoing     []byte
}

func serve(console int) (err error) {
	s := &server{console: console, rooms: map[uint32]room{}}
	// A thread can enter a mount namespace only if it shares its root with no other.
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return err
	}
	if s.hall, err = currentRoom(0); err != nil {
		return err
	}
	s.inside = s.hall
	s.send(wire.Pong, 0, []byte{0})
	for err == nil {
		err = s.turn()
	}
	return err
}

const filesPerShell = 4

// turn waits for something to happen, and deals with it.
func (s *server) turn() error {
	watched, patience := []unix.PollFd{watch(s.console, unix.POLLIN, true)}, -1
	for _, sh := range s.shells {
		output := watch(sh.output, unix.POLLIN, !sh.silent)
		if len(sh.typed) > 0 {
			output.Events |= unix.POLLOUT
		}
		watched = append(watched, output, watch(sh.crowded, unix.POLLPRI, true),
			watch(sh.exited, unix.POLLIN, sh.ended.IsZero()), watch(sh.script, unix.POLLOUT, sh.running))
		switch {
		case !sh.ended.IsZero():
			patience = 5
		case sh.running && patience < 0:
			// Orphans are reaped at this pace.
			patience = 250
		}
	}
	if _, err := unix.Poll(watched, patience); err != nil && !errors.Is(err, unix.EINTR) {
		return fmt.Errorf("poll: %w", err)
	}
	s.reap()
	for i, sh := range s.shells {
		events := watched[1+i*filesPerShell:]
		if events[0].Revents&^unix.POLLOUT != 0 {
			s.relay(sh)
		}
		if events[1].Revents != 0 && sh.isCrowded() {
			sh.flags |= wire.TooManyProcesses
			sh.kill()
		}
		sh.feed()
	}
	s.shells = slices.DeleteFunc(s.shells, s.finish)
	if watched[0].Revents == 0 {
		return nil
	}
	size, err := unix.Read(s.console, s.buffer[:])
	if err != nil {
		return fmt.Errorf("read the console: %w", err)
	}
	return s.stream.Feed(s.buffer[:size], s.obey)
}

func watch(file int, events int16, wanted bool) unix.PollFd {
	if !wanted {
		file = -1
	}
	return unix.PollFd{Fd: int32(file), Events: events}
}

func (s *server) send(kind wire.Kind, id uint32, body []byte) {
	s.outgoing = wire.Frame{Kind: kind, ID: id, Body: body}.Append(s.outgoing[:0])
	for rest := s.outgoing; len(rest) > 0; {
		rest = flush(s.console, rest)
	}
}

// relay passes on one piece of output, and reports whether there was one.
func (s *server) relay(sh *shell) bool {
	size, err := unix.Read(sh.output, s.buffer[:])
	if size <= 0 {
		sh.silent = !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR)
		return false
	}
	s.send(wire.Output, sh.id, s.buffer[:size])
	return true
}

func (s *server) reap() {
	for {
		var status unix.WaitStatus
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		if pid <= 0 {
			return
		}
		for _, sh := range s.shells {
			if sh.pid == pid && sh.ended.IsZero() {
				if sh.ended, sh.code = time.Now(), byte(status.ExitStatus()); status.Signaled() {
					sh.code = 128 + byte(status.Signal())
				}
			}
		}
	}
}

// grace lets what a shell did not wait for, such as >(gzip >out.gz), come to its own end.
const grace = 3 * time.Second

// finish reports a shell's exit once its group is empty, and so can change no file any more.
func (s *server) finish(sh *shell) bool {
	if sh.ended.IsZero() {
		return false
	}
	if sh.code == 128+byte(unix.SIGKILL) && sh.ranOutOfMemory() {
		sh.flags |= wire.OutOfMemory
	}
	if unix.Rmdir(sh.group) != nil {
		if !sh.killed && (sh.terminal || time.Since(sh.ended) > grace) {
			sh.flags |= wire.LeftRunning
			sh.kill()
		}
		return false
	}
	for more := true; more; {
		more = s.relay(sh)
	}
	s.send(wire.Exit, sh.id, []byte{sh.code, sh.flags})
	sh.close()
	return true
}
