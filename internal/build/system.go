package build

import "runtime"

// System is what a program is built for, in the words of GOOS and GOARCH.
type System struct{ OS, Arch string }

var thisSystem = System{runtime.GOOS, runtime.GOARCH}

// Env makes the go command target the system, with a program that needs no C library.
func (s System) Env() []string { return []string{"GOOS=" + s.OS, "GOARCH=" + s.Arch, "CGO_ENABLED=0"} }

func (s System) executable(name string) string {
	if s.OS == "windows" {
		return name + ".exe"
	}
	return name
}

// Executable is the file name of a program on this system.
func Executable(name string) string { return thisSystem.executable(name) }
