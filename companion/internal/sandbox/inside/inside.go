// Package inside is the first process of a sandbox. The program that has this package is started
// again in there, and turns into that process before any of its own code runs.
//
// It talks to the host on a socket, and ends when that is closed, which ends the whole sandbox.
package inside

// The first argument, which names the job.
const (
	// Command runs bash, and writes a Result. Its arguments are the limits on MiB and on processes.
	Command = "bobbin-sandbox-command"
	// Terminal is Command, with standard input as the shell's terminal.
	Terminal = "bobbin-sandbox-terminal"
	// Network holds a thread's network. It sends its user and network namespaces, and then answers
	// each port, as two bytes, with one byte and a connection to it, if there is one.
	Network = "bobbin-sandbox-network"
)

// The files that the process is given.
const (
	// Program is the program itself.
	Program = 3 + iota
	Socket
	// Script has the source for bash.
	Script
)

// Result is how a command ended.
type Result struct {
	Code                                                   int
	OutOfMemory, TooManyProcesses, LeftRunning, FilledDisk bool
}
