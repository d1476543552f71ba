//go:build unix

package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func openTerminal() (ours, theirs *os.File, err error) {
	blocking, theirs, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	// Only a file that does not block can have a deadline.
	file, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(file, true)
	}
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return os.NewFile(uintptr(file), "terminal"), theirs, nil
}

// bareWatchman ends the process group when the host does.
const bareWatchman = `( { read -r <&3; kill -KILL 0; } >/dev/null 2>&1 & ); exec 3<&-; `

// startGroup starts a process, and returns what ends it with all that has stayed in its group.
func startGroup(shell *exec.Cmd, terminal bool) (end func(), err error) {
	watched, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	shell.ExtraFiles, shell.SysProcAttr = []*os.File{watched}, &syscall.SysProcAttr{Setsid: true, Setctty: terminal}
	if err := shell.Start(); err != nil {
		return nil, errors.Join(err, held.Close())
	}
	return func() {
		_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL)
		_ = held.Close()
	}, nil
}
