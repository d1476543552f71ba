//go:build linux

package main

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// shell is a bash, with all that it starts in a control group. It is started before
// its command is known, and reads that from a pipe.
type shell struct {
	id       uint32
	group    string
	terminal bool
	pid      int
	// exited becomes readable when bash ends, and crowded signals that the group has hit its limit of processes.
	exited, crowded int
	// output is a pipe, or the terminal. script takes the command, and is -1 once that is written.
	output, script int
	// unwritten waits for room in script, and typed in the terminal.
	unwritten, typed []byte
	running          bool
	// silent means that nobody holds the other end of output.
	silent bool
	killed bool
	// ended is when bash ended, with code. The rest of the group may not have yet.
	ended       time.Time
	code, flags byte
}

const (
	mostProcesses = "200"
	// RANDOM and SECONDS must start with the command, not with the shell.
	awaitCommand = `BASH_EXECUTION_STRING=$(</dev/fd/3); RANDOM=$SRANDOM SECONDS=0; eval "$BASH_EXECUTION_STRING" 3<&-`
)

func environment(terminal bool) []string {
	// Python's caches would end up in the workspace, and a mere git status would change it.
	common := []string{"PATH=/usr/bin:/usr/sbin", "HOME=/home/bobbin", "USER=bobbin", "LANG=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1", "GIT_OPTIONAL_LOCKS=0"}
	if terminal {
		return append(common, "TERM=xterm-256color")
	}
	// Output that waits in a buffer would not show live, and be lost at a timeout.
	return append(common, "TERM=dumb", "PYTHONUNBUFFERED=1", "PAGER=cat", "GIT_EDITOR=true")
}

// startShell needs this thread to be in the room.
func startShell(id uint32, in room, terminal bool) (s *shell, err error) {
	name := strconv.Itoa(int(id))
	s = &shell{id: id, group: groupsDir + "/" + name, terminal: terminal, exited: -1, crowded: -1, output: -1, script: -1}
	var group int
	// These are the shell's standard streams and its script.
	var theirs [4]int
	var opened []int
	defer func() {
		for _, file := range opened {
			_ = unix.Close(file)
		}
		if err != nil {
			s.close()
			_ = unix.Rmdir(s.group)
		}
	}()
	open := func(into *int, path string, flags int) func() error {
		return func() (err error) {
			if *into, err = unix.Open(path, flags|unix.O_CLOEXEC|unix.O_NOCTTY, 0); err == nil && into != &s.crowded && into != &s.output {
				opened = append(opened, *into)
			}
			return err
		}
	}
	pipe := func(reader, writer, lent *int) func() error {
		return func() error {
			var ends [2]int
			err := unix.Pipe2(ends[:], unix.O_CLOEXEC)
			if err == nil {
				*reader, *writer = ends[0], ends[1]
				opened = append(opened, *lent)
			}
			return err
		}
	}
	streams := []func() error{open(&theirs[0], "/dev/null", unix.O_RDONLY), pipe(&s.output, &theirs[1], &theirs[1])}
	if terminal {
		streams = []func() error{open(&s.output, "/dev/ptmx", unix.O_RDWR), func() error {
			path, err := unlockTerminal(s.output)
			if err == nil {
				err = open(&theirs[1], path, unix.O_RDWR)()
			}
			theirs[0] = theirs[1]
			return err
		}}
	}
	return s, steps(
		func() error { return unix.Mkdir(s.group, 0o755) },
		write(s.group+"/pids.max", mostProcesses),
		// Or else a pipeline whose first part ran out of memory would exit with 0. In a terminal, the user sees it.
		write(s.group+"/memory.oom.group", map[bool]string{false: "1", true: "0"}[terminal]),
		open(&group, s.group, unix.O_RDONLY),
		open(&s.crowded, s.group+"/pids.events", unix.O_RDONLY),
		func() error { return steps(streams...) },
		pipe(&theirs[3], &s.script, &theirs[3]),
		// Or else the shell could not open them again, as /dev/stdout and /dev/fd/3.
		func() error { return unix.Fchown(theirs[1], in.user, in.user) },
		func() error { return unix.Fchown(theirs[3], in.user, in.user) },
		func() error { return unix.SetNonblock(s.output, true) },
		func() error { return unix.SetNonblock(s.script, true) },
		func() error { s.isCrowded(); return s.spawn(in, group, theirs, viewsDir+"/"+name) },
	)
}

func unlockTerminal(master int) (path string, err error) {
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		return "", err
	}
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	return fmt.Sprint("/dev/pts/", number), err
}

// spawn gives the shell a copy of the room's mounts, made while its view is at /workspace.
func (s *shell) spawn(in room, group int, files [4]int, view string) (err error) {
	if err := unix.Mount(view, "/workspace", "", unix.MS_BIND, ""); err != nil {
		return fmt.Errorf("mount the workspace: %w", err)
	}
	defer func() { _ = unix.Unmount("/workspace", unix.MNT_DETACH) }()
	s.pid, err = syscall.ForkExec("/usr/bin/bash", []string{"bash", "-c", awaitCommand}, &syscall.ProcAttr{
		Dir: "/workspace", Env: environment(s.terminal),
		Files: []uintptr{uintptr(files[0]), uintptr(files[1]), uintptr(files[1]), uintptr(files[3])},
		Sys: &syscall.SysProcAttr{
			Cloneflags: unix.CLONE_NEWNS, Setsid: true, Setctty: s.terminal, UseCgroupFD: true, CgroupFD: group,
			Credential: &syscall.Credential{Uid: uint32(in.user), Gid: uint32(in.user)},
		},
	})
	if err == nil {
		s.exited, err = unix.PidfdOpen(s.pid, 0)
	}
	return err
}

// isCrowded reads "max COUNT", which also arms the signal for the next change.
func (s *shell) isCrowded() bool {
	var text [32]byte
	size, _ := unix.Pread(s.crowded, text[:], 0)
	return size > 4 && text[4] != '0'
}

// isWaiting reports whether bash is alone and asleep. One that waits for the disk has another state.
func (s *shell) isWaiting() bool {
	return readFile(s.group+"/pids.current") == "1\n" && strings.Contains(readFile(fmt.Sprint("/proc/", s.pid, "/stat")), ") S ")
}

func (s *shell) ranOutOfMemory() bool {
	return !strings.Contains(readFile(s.group+"/memory.events"), "\noom_kill 0\n")
}

func (s *shell) kill() {
	s.killed = true
	_ = writeFile(s.group+"/cgroup.kill", "1")
}

// feed writes as much as the shell takes without waiting.
func (s *shell) feed() {
	if s.typed = flush(s.output, s.typed); !s.running || s.script < 0 {
		return
	}
	if s.unwritten = flush(s.script, s.unwritten); len(s.unwritten) == 0 {
		_ = unix.Close(s.script)
		s.script = -1
	}
}

func flush(file int, data []byte) (rest []byte) {
	if len(data) == 0 {
		return nil
	}
	switch written, err := unix.Write(file, data); err {
	case nil:
		return data[written:]
	case unix.EAGAIN, unix.EINTR:
		return data
	}
	return nil
}

func (s *shell) close() {
	for _, file := range []int{s.exited, s.crowded, s.output, s.script} {
		if file >= 0 {
			_ = unix.Close(file)
		}
	}
}
