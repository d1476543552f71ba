package terminal

import "golang.org/x/sys/unix"

func discardInput(terminal uintptr) error {
	return unix.IoctlSetPointerInt(int(terminal), unix.TIOCFLUSH, unix.TCIFLUSH)
}
