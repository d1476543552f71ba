package inside

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	// grace lets what a shell did not wait for, such as >(gzip >out.gz), come to its own end.
	grace = 3 * time.Second
	// beat is how often the limits are checked.
	beat = 50 * time.Millisecond
	// The kernel's own limit on processes holds a fork bomb until the next beat. A command can be longer than an argument.
	preamble = `ulimit -u %d 2>/dev/null; BASH_EXECUTION_STRING=$(</dev/fd/3); eval "$BASH_EXECUTION_STRING" 3<&-`
)

func runCommand(terminal bool, args []string) error {
	most := limits{reserve: min(usualReserve, freeBytes()/2)}
	if _, err := fmt.Sscan(strings.Join(args, " "), &most.mebibytes, &most.tasks); err != nil {
		return err
	}
	if err := shield(); err != nil {
		return err
	}
	host := os.NewFile(Socket, "host")
	go func() {
		_, _ = host.Read(make([]byte, 1))
		os.Exit(1)
	}()
	shell, err := syscall.ForkExec("/bin/bash", []string{"bash", "-c", fmt.Sprintf(preamble, 2*most.tasks)}, &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 1, Script}, Sys: &syscall.SysProcAttr{Setsid: true, Setctty: terminal},
	})
	if err != nil {
		return fmt.Errorf("/bin/bash: %w", err)
	}
	patience := grace
	if terminal {
		patience = 0
	}
	result, err := supervise(shell, most, patience)
	if err != nil {
		return err
	}
	return json.NewEncoder(host).Encode(result)
}

func supervise(shell int, most limits, patience time.Duration) (result Result, err error) {
	exited, empty := make(chan int), make(chan struct{})
	go reap(shell, exited, empty)
	var overdue <-chan time.Time
	for beats := time.Tick(beat); ; {
		select {
		case result.Code = <-exited:
			overdue = time.After(max(patience, beat))
		case <-empty:
			return result, nil
		case <-overdue:
			result.LeftRunning = true
			return result, nil
		case <-beats:
			result.OutOfMemory, result.TooManyProcesses, err = most.passed()
			result.FilledDisk = freeBytes() < most.reserve
			if result.OutOfMemory || result.TooManyProcesses || result.FilledDisk || err != nil {
				result.Code = 128 + int(syscall.SIGKILL)
				return result, err
			}
		}
	}
}

// reap gets every orphan, so when it has no child, the sandbox has no process.
func reap(shell int, exited chan<- int, empty chan<- struct{}) {
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, syscall.WALL, nil); {
		case errors.Is(err, syscall.ECHILD):
			close(empty)
			return
		case pid != shell:
		case status.Signaled():
			shell = 0
			exited <- 128 + int(status.Signal())
		default:
			shell = 0
			exited <- status.ExitStatus()
		}
	}
}
