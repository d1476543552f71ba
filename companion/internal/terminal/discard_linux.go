package terminal

import "golang.org/x/sys/unix"

func discardInput(terminal uintptr) error {
	return unix.IoctlSetInt(int(terminal), unix.TCFLSH, unix.TCIFLUSH)
}
