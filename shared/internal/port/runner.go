package port

import (
	"context"
	"errors"
	"io"
)

// Runner runs shell commands that have no network, and no files but their own, unless the user has granted more.
type Runner interface {
	// Describe tells a model, in a sentence or two, what is installed, what a command can reach, and how fast it is.
	Describe() string
	// Run returns once the command and all that it started have ended. Cancelling ctx ends
	// them. An error is a failure of the runner, after which nothing of the command runs either.
	Run(ctx context.Context, command Command) (Exit, error)
}

// ErrCutOff is wrapped by a Runner's error when it has lost touch with a command, which may have done anything.
var ErrCutOff = errors.New("the connection to the host was cut")

// Command is one run of bash.
type Command struct {
	// Thread groups the commands that may see each other's processes and temporary files.
	Thread string
	// Attempt is unique to this run, and Epoch is that of the thread's owner.
	Attempt string
	Epoch   int64
	// Line is the source for bash.
	Line string
	// Files is the folder to show at /workspace, where the command starts.
	Files Node
	// Copy stands in for Files with a Copier, which has set it aside for this command.
	Copy Copy
	// Output takes standard output and error as they come, from one goroutine at a time.
	Output io.Writer
	// Started is called once the runner is up and has taken the command on.
	Started func()
	// Terminal, unless nil, gives the command a terminal. Without one, its input is empty.
	Terminal <-chan TerminalInput
}

// TerminalInput is what a user typed, or a new size.
type TerminalInput struct {
	Data          []byte
	Columns, Rows int
}

// Exit is how a command ended.
type Exit struct {
	// Code is 128 plus the signal's number if a signal ended the shell.
	Code int
	// OutOfMemory and TooManyProcesses mean that the runner ended some or all of the command for that reason.
	OutOfMemory, TooManyProcesses bool
	// LeftRunning means that the runner ended processes which outlived the shell.
	LeftRunning bool
}
