//go:build linux

// Command guest is the first process of the Linux in the browser. It runs the host's commands,
// each thread's as a user of its own. Every instruction is emulated, so it is one loop on one thread.
package main

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

func init() {
	// Namespaces belong to a thread.
	runtime.LockOSThread()
}

func main() {
	console, err := boot()
	if err == nil {
		err = serve(console)
	}
	// The kernel panics when this process ends, and the host then replaces the machine.
	fmt.Println("guest:", err)
	unix.Exit(1)
}

// steps runs functions until one fails.
func steps(all ...func() error) error {
	for _, step := range all {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
