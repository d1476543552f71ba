package api

// The runner's methods let an engine run one thread's commands on a host, while the thread stays where it is.
// Each command has a lease on a copy of the files: runner.open, update, start, poll, changes and close, in that order.

// CommandPlace is where a thread's commands run.
type CommandPlace string

// The places.
const (
	// CommandsHere is the runner of the engine that has the thread.
	CommandsHere CommandPlace = "here"
	// CommandsOnHost is that of its paired host.
	CommandsOnHost CommandPlace = "host"
)

// The limits of a lease.
const (
	// LeaseSeconds is how long one lasts after the last call that names it. Its command is then ended.
	LeaseSeconds = 45
	// PollSeconds is how long runner.poll waits for news.
	PollSeconds = 15
	// MaxLeaseEntries bounds the entries of one call.
	MaxLeaseEntries = 2048
)

// RunnerInfo describes a host's runner.
type RunnerInfo struct {
	Description string `json:"description" jsonschema:"For a model."`
	NoSandbox   string `json:"noSandbox,omitempty" jsonschema:"Why it has no sandbox, in a clause."`
}

// LeaseParams are the params of runner.open.
type LeaseParams struct {
	Workspace string `json:"workspace" jsonschema:"The caller's id for the thread. It names nothing of another device's."`
	Attempt   string `json:"attempt" jsonschema:"One that has been started before is a conflict."`
	Epoch     int64  `json:"epoch" jsonschema:"An older one than the host has seen is a conflict."`
}

// Lease is a copy of a workspace that is set aside for one command.
type Lease struct {
	Lease   string     `json:"lease"`
	Runner  RunnerInfo `json:"runner"`
	Version string     `json:"version" jsonschema:"What the copy was last given. Empty for a new one."`
	Changed [][]byte   `json:"changed,omitempty" jsonschema:"The paths at which it has changed since."`
}

// LeaseRef names a lease.
type LeaseRef struct {
	Lease string `json:"lease"`
}

// LeaseStep is a call that has no second effect when it is delivered twice.
type LeaseStep struct {
	LeaseRef
	Step int64 `json:"step" jsonschema:"Higher than in the last call of this method. The same one gets the same answer, and a lower one is a conflict."`
}

// EntryKind is what is at a path of a copy.
type EntryKind string

// The kinds of entry.
const (
	EntryFile   EntryKind = "file"
	EntryLink   EntryKind = "link"
	EntryFolder EntryKind = "folder"
	// EntryOther is a pipe, a socket or a device.
	EntryOther EntryKind = "other"
	// EntryGone means that nothing is at the path, or below it.
	EntryGone EntryKind = "gone"
)

// LeaseEntry is one path of a copy.
type LeaseEntry struct {
	Path        []byte    `json:"path" jsonschema:"Bytes, as a command can make a name that is not text."`
	Kind        EntryKind `json:"kind"`
	Permissions int       `json:"permissions,omitempty"`
	Size        int64     `json:"size,omitempty"`
	Digest      string    `json:"digest,omitempty" jsonschema:"The SHA-256 of a file's content or a link's target, in hex."`
	Data        []byte    `json:"data,omitempty" jsonschema:"From runner.changes: the content, if it is small."`
}

// LeaseUpdate are the params of runner.update.
type LeaseUpdate struct {
	LeaseStep
	Version string       `json:"version"`
	Entries []LeaseEntry `json:"entries" jsonschema:"At most 2,048. Those that are gone come first."`
}

// Lacking is the result of runner.update.
type Lacking struct {
	Digests []string `json:"digests,omitempty" jsonschema:"If there are any, nothing was changed: send them with runner.put, and update again."`
}

// Piece is a range of some content.
type Piece struct {
	Digest string `json:"digest"`
	Size   int64  `json:"size" jsonschema:"Of the whole."`
	Offset int64  `json:"offset,omitempty"`
	Data   []byte `json:"data"`
}

// LeasePut are the params of runner.put.
type LeasePut struct {
	LeaseRef
	Pieces []Piece `json:"pieces" jsonschema:"Each content's in order."`
}

// LeaseStart are the params of runner.start.
type LeaseStart struct {
	LeaseRef
	Command  string `json:"command"`
	Terminal bool   `json:"terminal,omitempty"`
	Allowed  bool   `json:"allowed,omitempty" jsonschema:"The user has allowed it to run with no sandbox."`
}

// LeaseInput are the params of runner.write.
type LeaseInput struct {
	LeaseStep
	Data    []byte `json:"data,omitempty"`
	Columns int    `json:"columns,omitempty"`
	Rows    int    `json:"rows,omitempty"`
}

// PollParams are the params of runner.poll.
type PollParams struct {
	Leases []LeaseOffset `json:"leases"`
}

// LeaseOffset is how much of a command's output the caller has.
type LeaseOffset struct {
	LeaseRef
	Offset int64 `json:"offset"`
}

// RunnerNews is the result of runner.poll.
type RunnerNews struct {
	Leases []LeaseNews `json:"leases"`
}

// LeaseNews is what a command has done since an offset.
type LeaseNews struct {
	LeaseRef
	Data []byte       `json:"data,omitempty"`
	Exit *CommandExit `json:"exit,omitempty" jsonschema:"Set once nothing of it runs, with the last of its output."`
	Lost bool         `json:"lost,omitempty" jsonschema:"The host has no such lease, so what its command did is unknown."`
}

// CommandExit is how a command ended.
type CommandExit struct {
	Code             int    `json:"code"`
	OutOfMemory      bool   `json:"outOfMemory,omitempty"`
	TooManyProcesses bool   `json:"tooManyProcesses,omitempty"`
	LeftRunning      bool   `json:"leftRunning,omitempty" jsonschema:"Processes that outlived the shell were ended."`
	Failure          string `json:"failure,omitempty" jsonschema:"Why the runner failed, in a clause."`
}

// LeaseChanges is the result of runner.changes.
type LeaseChanges struct {
	Entries []LeaseEntry `json:"entries"`
	More    bool         `json:"more,omitempty"`
}

// LeaseRead are the params of runner.read.
type LeaseRead struct {
	LeaseRef
	Digest string `json:"digest"`
	Offset int64  `json:"offset,omitempty"`
}

// LeaseForward are the params of runner.forward.
type LeaseForward struct {
	LeaseRef
	Port int `json:"port" jsonschema:"0 ends the forwarding."`
}

// LeaseClose are the params of runner.close.
type LeaseClose struct {
	LeaseRef
	Sound bool `json:"sound,omitempty" jsonschema:"The command has exited and its changes were read, so another may have the copy."`
}
