package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"bobbin/shared/engine"
)

// inherited is all that a command with no sandbox gets of the host's environment, which may hold keys.
const inherited = "PATH HOME USER LOGNAME LANG TMPDIR TZ SYSTEMROOT COMSPEC PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA"

// bare runs a command with no sandbox.
func (l launch) bare(ctx context.Context) (exit engine.Exit, err error) {
	const grace = 3 * time.Second
	shell := exec.Command("bash", "-c", bareWatchman+`BASH_EXECUTION_STRING=$(<"$1"); shift; eval "$BASH_EXECUTION_STRING"`, "bash", l.script)
	shell.Dir, shell.Env = l.Path(), environment(l.streams.terminal)
	shell.Stdin, shell.Stdout, shell.Stderr = l.streams.input(), l.streams.theirs, l.streams.theirs
	for name := range strings.FieldsSeq(inherited) {
		if value, set := os.LookupEnv(name); set {
			shell.Env = append(shell.Env, name+"="+value)
		}
	}
	end, err := startGroup(shell, l.streams.terminal)
	if errors.Is(err, exec.ErrNotFound) {
		return exit, errors.New("bash is not on the host's PATH")
	} else if err != nil {
		return exit, err
	}
	end = sync.OnceFunc(end)
	defer end()
	defer context.AfterFunc(ctx, end)()
	l.begun(true)
	if err := shell.Wait(); shell.ProcessState == nil {
		return exit, err
	}
	exit.Code = shell.ProcessState.ExitCode()
	if status := shell.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		exit.Code = 128 + int(status.Signal())
	}
	if !l.streams.terminal {
		select {
		case <-l.streams.silent:
		case <-ctx.Done():
		case <-time.After(grace):
			exit.LeftRunning = true
		}
	}
	return exit, nil
}

// begun follows the start of the process. shared means that it has the computer's own network.
func (l launch) begun(shared bool) {
	_ = l.streams.theirs.Close()
	l.mu.Lock()
	l.shared = shared
	l.mu.Unlock()
	l.started()
}

// environment keeps Python's caches out of the workspace, and a mere git status from changing it.
func environment(terminal bool) []string {
	common := []string{"PYTHONDONTWRITEBYTECODE=1", "GIT_OPTIONAL_LOCKS=0"}
	if terminal {
		return append(common, "TERM=xterm-256color")
	}
	return append(common, "TERM=dumb", "PYTHONUNBUFFERED=1", "PAGER=cat", "GIT_EDITOR=true")
}
