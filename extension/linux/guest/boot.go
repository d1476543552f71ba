//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Only root can enter /mnt, so a command sees neither other views nor the control groups.
const (
	viewsDir  = "/mnt/views"
	groupsDir = "/mnt/groups"
)

const noPrivileges = unix.MS_NOSUID | unix.MS_NODEV

// boot puts the image in place of the initial file system, and opens the console.
func boot() (console int, err error) {
	err = steps(
		mount("dev", "/dev", "devtmpfs", 0, ""),
		loadModules,
		await("/dev/sda"),
		mount("/dev/sda", "/image", "erofs", unix.MS_RDONLY|noPrivileges, ""),
		mount("dev", "/image/dev", "devtmpfs", unix.MS_NOSUID, ""),
		func() error { return os.Chdir("/image") },
		mount(".", "/", "", unix.MS_MOVE, ""),
		func() error { return unix.Chroot(".") },
		func() error { return os.Chdir("/") },
		mount("proc", "/proc", "proc", noPrivileges, "hidepid=invisible"),
		mount("pts", "/dev/pts", "devpts", unix.MS_NOSUID, "mode=600"),
		mount("groups", groupsDir, "cgroup2", noPrivileges, ""),
		// With cache=loose, files go stale. With none, SQLite cannot map them.
		mount("host9p", viewsDir, "9p", noPrivileges, "trans=virtio,version=9p2000.L,msize=262144,cache=mmap,access=any"),
		write(groupsDir+"/cgroup.subtree_control", "+pids +memory"),
		write("/proc/sys/user/max_user_namespaces", "0"),
		write("/proc/sys/kernel/dmesg_restrict", "1"),
		write("/proc/sys/kernel/hostname", "bobbin"),
		// Finding and mapping code at new addresses each time is work that the emulator cannot reuse.
		write("/proc/sys/kernel/randomize_va_space", "0"),
		write("/proc/sys/vm/oom_dump_tasks", "0"),
		linkDevices,
		await("/dev/hvc0"),
	)
	if err != nil {
		return 0, err
	}
	return openConsole()
}

func mount(source, target, kind string, flags uintptr, options string) func() error {
	return func() error {
		_ = os.Mkdir(target, 0o755) // Most are there already.
		if err := unix.Mount(source, target, kind, flags, options); err != nil {
			return fmt.Errorf("mount %s: %w", target, err)
		}
		return nil
	}
}

func write(path, text string) func() error {
	return func() error { return writeFile(path, text) }
}

// writeFile does without package os, which would add the file to Go's poller.
func writeFile(path, text string) error {
	file, err := unix.Open(path, unix.O_WRONLY|unix.O_CREAT|unix.O_CLOEXEC, 0o644)
	if err == nil {
		defer unix.Close(file)
		_, err = unix.Write(file, []byte(text))
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func await(device string) func() error {
	return func() (err error) {
		for range 3000 {
			if _, err = os.Stat(device); err == nil {
				break
			}
			time.Sleep(10 * time.Millisecond)
		}
		return err
	}
}

// loadModules goes by the order of their names, and frees the memory of their files.
func loadModules() error {
	modules, err := filepath.Glob("/modules/*.ko")
	for _, name := range modules {
		module, err := os.ReadFile(name)
		if err == nil {
			err = unix.InitModule(module, "")
		}
		if err != nil {
			return fmt.Errorf("load %s: %w", name, err)
		}
		_ = os.Remove(name)
	}
	return err
}

func linkDevices() error {
	for name, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "shm": "/run/shm",
	} {
		if err := os.Symlink(target, "/dev/"+name); err != nil {
			return err
		}
	}
	return nil
}

func openConsole() (int, error) {
	console, err := unix.Open("/dev/hvc0", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("open the console: %w", err)
	}
	raw := unix.Termios{Cflag: unix.CS8 | unix.CREAD}
	raw.Cc[unix.VMIN] = 1
	return console, unix.IoctlSetTermios(console, unix.TCSETS, &raw)
}
