//go:build linux

package main

import (
	"fmt"

	"golang.org/x/sys/unix"

	"bobbin/internal/linux/wire"
)

// room is the namespaces in which one thread's commands run, as a user that no other room has had.
type room struct {
	user       int
	namespaces [len(namespaceNames)]int
}

var namespaceNames = [...]string{"net", "ipc", "mnt"}

// currentRoom holds on to the namespaces that this thread is in.
func currentRoom(user int) (r room, err error) {
	r.user = user
	for i, name := range namespaceNames {
		if r.namespaces[i], err = unix.Open("/proc/thread-self/ns/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
			return r, fmt.Errorf("open the %s namespace: %w", name, err)
		}
	}
	return r, nil
}

func (r room) enter() error {
	for _, namespace := range r.namespaces {
		if err := unix.Setns(namespace, 0); err != nil {
			return fmt.Errorf("enter a namespace: %w", err)
		}
	}
	return nil
}

func (r room) vacate() {
	for _, namespace := range r.namespaces {
		_ = unix.Close(namespace)
	}
}

// newRoom leaves this thread in the room. All that a command can write outside its workspace is in the room's /run.
func newRoom(hall room, number uint32) (room, error) {
	user := wire.FirstUser + int(number)
	folder := func(path string, mode uint32, owner int) func() error {
		return func() error {
			return steps(
				func() error { return unix.Mkdir(path, 0) },
				func() error { return unix.Chmod(path, mode) },
				func() error { return unix.Chown(path, owner, owner) },
			)
		}
	}
	err := steps(
		hall.enter,
		func() error { return unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWIPC | unix.CLONE_NEWNET) },
		mount("room", "/run", "tmpfs", noPrivileges, "size=128m,nr_inodes=50000,mode=755"),
		folder("/run/tmp", 0o1777, 0),
		folder("/run/shm", 0o1777, 0),
		folder("/run/home", 0o700, user),
		mount("/run/tmp", "/tmp", "", unix.MS_BIND, ""),
		write("/run/passwd", fmt.Sprintf("root:x:0:0::/:/bin/false\nbobbin:x:%d:%[1]d::/home/bobbin:/bin/bash\n", user)),
		write("/run/group", fmt.Sprintf("root:x:0:\nbobbin:x:%d:\n", user)),
		raiseLoopback,
	)
	if err != nil {
		return room{}, err
	}
	return currentRoom(user)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
