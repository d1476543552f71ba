package inside

import (
	"fmt"
	"os"
	"os/signal"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	if len(os.Args) < 2 || os.Getpid() != 1 {
		return
	}
	var err error
	switch os.Args[1] {
	case Command, Terminal:
		err = runCommand(os.Args[1] == Terminal, os.Args[2:])
	case Network:
		err = holdNetwork()
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// shield keeps this process, and the files that it was given, from those that it starts.
// Some of it holds only for this thread, which init does not leave.
func shield() error {
	// A signal that is ignored would stay so for them.
	signal.Notify(make(chan os.Signal, 1))
	given, err := numbersIn("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, file := range given {
		if file > unix.Stderr {
			unix.CloseOnExec(file)
		}
	}
	// When the computer runs out of memory, a command goes before anything of the user's.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// Namespaces do not hide the keys of the user's session. A kernel that refuses this has none to show.
	_, _, _ = unix.Syscall(unix.SYS_KEYCTL, unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0)
	hideAbstractSockets()
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

// hideAbstractSockets matters with the network granted, as X11's and the like come with it. It takes Linux 6.12.
func hideAbstractSockets() {
	rules := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	if set, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&rules)), unsafe.Sizeof(rules), 0); errno == 0 {
		_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, set, 0, 0)
		_ = unix.Close(int(set))
	}
}
