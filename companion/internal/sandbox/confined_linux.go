package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"bobbin/companion/internal/sandbox/inside"
	"bobbin/shared/engine"
)

// Missing says why this computer has no sandbox, in a clause, or nothing if it has one. It finds out by making one.
func Missing() string {
	for _, needed := range [][2]string{{"bwrap", "bubblewrap"}, {"nsenter", "util-linux"}} {
		if _, err := exec.LookPath(needed[0]); err != nil {
			return needed[1] + " is not installed"
		}
	}
	var trial network
	defer trial.close()
	namespaces, err := trial.open()
	if err == nil {
		p := &process{Cmd: inNetwork(slices.Concat(isolation, systemMounts(), []string{"--dev", "/dev", "/bin/bash", "-c", ""}), namespaces)}
		if p.Stderr = &p.complaint; p.Run() == nil {
			return ""
		}
		err = p.failure()
	}
	return err.Error()
}

// confined runs a command in a sandbox, and returns once that has no process left.
func (l launch) confined(ctx context.Context) (engine.Exit, error) {
	p, err := l.process()
	if err != nil {
		return engine.Exit{}, err
	}
	script, err := os.Open(l.script)
	if err != nil {
		return engine.Exit{}, err
	}
	defer script.Close()
	// The kernel takes the thread that started bubblewrap for the parent that it dies with.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := p.start(script); err != nil {
		return engine.Exit{}, err
	}
	defer p.socket.Close()
	l.begun(l.granted.Network)
	defer context.AfterFunc(ctx, p.stop)()
	var result inside.Result
	unread := json.NewDecoder(p.socket).Decode(&result)
	if _ = p.Wait(); unread != nil && ctx.Err() == nil {
		return engine.Exit{}, p.failure()
	}
	if result.FilledDisk {
		l.runner.Forget(l.room.thread)
		return engine.Exit{}, errors.New("the computer's disk is nearly full. What it wrote was deleted, with the thread's temporary files")
	}
	return engine.Exit{Code: result.Code, OutOfMemory: result.OutOfMemory, TooManyProcesses: result.TooManyProcesses, LeftRunning: result.LeftRunning}, nil
}

func (l launch) process() (*process, error) {
	job := inside.Command
	if l.streams.terminal {
		job = inside.Terminal
	}
	args := append(l.layout(), self, job, strconv.Itoa(l.granted.MemoryMiB), strconv.Itoa(l.granted.Processes))
	p := &process{Cmd: exec.Command("bwrap", args...)}
	if !l.granted.Network {
		namespaces, err := l.room.network.open()
		if err != nil {
			return nil, err
		}
		p.Cmd = inNetwork(args, namespaces)
	}
	p.Stdin, p.Stdout = l.streams.input(), l.streams.theirs
	return p, nil
}

// inNetwork runs bubblewrap in a thread's network.
func inNetwork(args []string, namespaces []*os.File) *exec.Cmd {
	const first = inside.Script + 1
	bwrap, _ := exec.LookPath("bwrap") // nsenter tells of a failure.
	command := exec.Command("nsenter", append([]string{"--preserve-credentials", "--user=" + fileAt(first), "--net=" + fileAt(first+1), bwrap}, args...)...)
	command.ExtraFiles = append(make([]*os.File, first-inside.Program), namespaces...)
	return command
}

func fileAt(number int) string { return "/proc/self/fd/" + strconv.Itoa(number) }

// self is this program, as a sandbox runs it. It needs no path in there.
var self = fileAt(inside.Program)

// process is a bubblewrap whose first process is package inside.
type process struct {
	*exec.Cmd
	socket    *net.UnixConn
	complaint strings.Builder
}

func (p *process) start(script *os.File) error {
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer program.Close()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "sandbox"), os.NewFile(uintptr(pair[1]), "host")
	defer ours.Close()
	defer theirs.Close()
	socket, err := net.FileConn(ours)
	if err != nil {
		return err
	}
	given := []*os.File{program, theirs, script}
	p.ExtraFiles = append(given, p.ExtraFiles[min(len(given), len(p.ExtraFiles)):]...)
	p.Env, p.Dir, p.Stderr, p.socket = []string{}, "/", &p.complaint, socket.(*net.UnixConn)
	// A session of its own keeps it from the host's terminal, and from the signals typed there.
	p.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := p.Start(); err != nil {
		return errors.Join(err, socket.Close())
	}
	return nil
}

// stop asks first, since bubblewrap then ends only after the last process has.
func (p *process) stop() {
	const patience = 5 * time.Second
	_ = p.socket.CloseWrite()
	time.AfterFunc(patience, func() { _ = p.Process.Kill() })
}

func (p *process) failure() error {
	complaint, _, _ := strings.Cut(strings.TrimSpace(p.complaint.String()), "\n")
	return fmt.Errorf("bubblewrap failed (%.300s)", cmp.Or(complaint, p.ProcessState.String()))
}
