//go:build unix

package mcpclient

import (
	"os/exec"
	"syscall"
)

// ownGroup keeps Ctrl-C from a server, and returns what ends the programs that it leaves behind, as npx does.
func ownGroup(command *exec.Cmd) (end func()) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
