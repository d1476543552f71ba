package api

// Usage is the result of storage.usage.
type Usage struct {
	Bytes   int64         `json:"bytes" jsonschema:"Everything that the engine stores."`
	Threads []ThreadUsage `json:"threads" jsonschema:"Largest first."`
}

// ThreadUsage is one thread's disk space.
type ThreadUsage struct {
	Thread string `json:"thread"`
	Bytes  int64  `json:"bytes"`
}

// PruneParams are the params of threads.prune.
type PruneParams struct {
	Thread      string `json:"thread"`
	ForgetLines bool   `json:"forgetLines,omitempty" jsonschema:"First forget the lines that rewinds have left. They cannot be reached again."`
}

// Pruned is the result of threads.prune.
type Pruned struct {
	Freed int64 `json:"freed" jsonschema:"Bytes given back."`
}

// CheckParams are the params of storage.check.
type CheckParams struct {
	Thread string `json:"thread,omitempty" jsonschema:"The whole store by default."`
}

// CheckReport is the result of storage.check.
type CheckReport struct {
	Threads  int       `json:"threads" jsonschema:"How many were checked."`
	Findings []Finding `json:"findings" jsonschema:"Empty when all is well."`
}

// Finding is one fault that storage.check found.
type Finding struct {
	Thread  string `json:"thread,omitempty" jsonschema:"Absent for the host store."`
	Message string `json:"message"`
}
