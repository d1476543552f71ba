package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

func openTerminal() (ours, theirs *os.File, err error) {
	return nil, nil, errors.New("the companion has no terminal on Windows")
}

const bareWatchman = ""

// startGroup starts a process in a job object, which Windows ends when it is closed, as at the host's death.
func startGroup(shell *exec.Cmd, _ bool) (end func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	end = func() { _ = windows.CloseHandle(job) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		end()
		return nil, err
	}
	var refused error
	err = shell.Process.WithHandle(func(process uintptr) { refused = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	if err = errors.Join(err, refused); err != nil {
		end()
		return nil, errors.Join(err, shell.Process.Kill(), shell.Wait())
	}
	return end, nil
}
