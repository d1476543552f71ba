package api

// SandboxSettings hold for every command in the companion's sandbox.
type SandboxSettings struct {
	Network   bool     `json:"network" jsonschema:"Commands share the computer's network, its loopback included."`
	Folders   []string `json:"folders" jsonschema:"Commands can read these, and find programs in them or in their bin."`
	MemoryMiB int      `json:"memoryMiB" jsonschema:"A command that takes more is ended."`
	Processes int      `json:"processes" jsonschema:"So is one that has more processes and threads at once."`
}

// Sandbox is the result of sandbox.get.
type Sandbox struct {
	SandboxSettings
	Missing string `json:"missing,omitempty" jsonschema:"Why there is no sandbox, in a clause. The settings then do nothing, and each command is a question."`
}

// SandboxChange holds the settings to change.
type SandboxChange struct {
	Network   *bool    `json:"network,omitempty"`
	Grant     []string `json:"grant,omitempty" jsonschema:"Folders to add, by absolute paths."`
	Revoke    []string `json:"revoke,omitempty" jsonschema:"Folders to take away."`
	MemoryMiB *int     `json:"memoryMiB,omitempty"`
	Processes *int     `json:"processes,omitempty"`
}
