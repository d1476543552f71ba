package api

// StatParams are the params of files.stat.
type StatParams struct {
	Thread string   `json:"thread"`
	Paths  []string `json:"paths" jsonschema:"10,000 at most."`
}

// FileStats is the result of files.stat.
type FileStats struct {
	Files   []FileInfo `json:"files" jsonschema:"Those of the paths that are files, in the order given."`
	Version string     `json:"version" jsonschema:"Names the state of all the files. Workspaces with the same files have the same version."`
}
