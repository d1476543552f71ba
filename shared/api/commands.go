package api

// JobStatus is how a background command stands.
type JobStatus string

// The statuses of a job. Only an exited one has changed the workspace.
const (
	JobRunning  JobStatus = "running"
	JobExited   JobStatus = "exited"
	JobStopped  JobStatus = "stopped"
	JobTimedOut JobStatus = "timedOut"
	// JobFailed means that it passed a limit, or that its runner failed.
	JobFailed JobStatus = "failed"
	// JobLost means that it died with the engine, or that the host which ran it was lost.
	JobLost JobStatus = "lost"
)

// Job is a command that a model started in the background.
type Job struct {
	ID       int64     `json:"id"`
	Source   string    `json:"source" jsonschema:"For output.read."`
	Command  string    `json:"command" jsonschema:"Its first 512 bytes."`
	Status   JobStatus `json:"status"`
	ExitCode *int      `json:"exitCode,omitempty"`
	Account  string    `json:"account,omitempty" jsonschema:"How it ended, and what became of its changes."`
	Started  int64     `json:"started" jsonschema:"Unix milliseconds."`
	Ended    int64     `json:"ended,omitempty" jsonschema:"Unix milliseconds."`

	Isolation Isolation `json:"isolation,omitempty" jsonschema:"Set while it runs. Only a job in a sandbox can have a port forwarded."`
	Forward   *Forward  `json:"forward,omitempty"`
}

// Isolation is what stands between a command and the user's computer.
type Isolation string

// The kinds of isolation.
const (
	IsolationEmulator Isolation = "emulator"
	IsolationSandbox  Isolation = "sandbox"
	IsolationNone     Isolation = "none"
)

// Forward is a job's port, as the computer that runs the job can reach it.
type Forward struct {
	Port int    `json:"port" jsonschema:"What the job listens on."`
	URL  string `json:"url" jsonschema:"On that computer's loopback."`
}

// ForwardParams are the params of jobs.forward.
type ForwardParams struct {
	JobRef
	Port int `json:"port" jsonschema:"0 ends the forwarding."`
}

// JobList is the result of jobs.list.
type JobList struct {
	Jobs []Job `json:"jobs"`
}

// JobRef names a job.
type JobRef struct {
	Thread string `json:"thread"`
	Job    int64  `json:"job"`
}

// OutputParams are the params of output.read.
type OutputParams struct {
	Thread string `json:"thread"`
	Source string `json:"source" jsonschema:"The attempt of a running bash call, or the source of a job or a terminal."`
	Offset int64  `json:"offset,omitempty" jsonschema:"The end of the last read."`
}

// Output is the result of output.read.
type Output struct {
	Data    []byte `json:"data" jsonschema:"The newest 256 KiB at most. It starts after the offset if the reader fell behind."`
	End     int64  `json:"end"`
	Running bool   `json:"running"`
}

// TerminalParams are the params of terminal.open.
type TerminalParams struct {
	Thread  string `json:"thread"`
	Columns int    `json:"columns"`
	Rows    int    `json:"rows"`
}

// Terminal is the result of terminal.open.
type Terminal struct {
	Source    string    `json:"source" jsonschema:"For output.read."`
	Isolation Isolation `json:"isolation"`
}

// TerminalWrite are the params of terminal.write.
type TerminalWrite struct {
	Thread string `json:"thread"`
	Data   []byte `json:"data"`
}

// Aside is a command's changes that the workspace did not take: it was cut short, or they were in conflict.
type Aside struct {
	ID     int64    `json:"id"`
	Reason string   `json:"reason"`
	Time   int64    `json:"time" jsonschema:"Unix milliseconds."`
	Paths  []string `json:"paths" jsonschema:"The first 20."`
	Count  int      `json:"count"`
}

// AsideList is the result of asides.list.
type AsideList struct {
	Asides []Aside `json:"asides"`
}

// AsideRef names changes that were kept aside.
type AsideRef struct {
	Thread string `json:"thread"`
	Aside  int64  `json:"aside"`
}

// ApplyAsideParams are the params of asides.apply.
type ApplyAsideParams struct {
	AsideRef
	Overwrite bool `json:"overwrite,omitempty" jsonschema:"Without this, a file that has changed since is a conflict, and nothing is applied."`
}
