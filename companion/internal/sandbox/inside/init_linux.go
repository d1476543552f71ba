package inside

import (
	"fmt"
	"os"
	"os/signal"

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
	if err := os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0); err != nil {
		return err
	}
	// Namespaces do not hide the keys of the user's session. A kernel that refuses this has none to show.
	_, _, _ = unix.Syscall(unix.SYS_KEYCTL, unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0)
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}
