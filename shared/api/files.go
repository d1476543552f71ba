package api

// FileKind is what an entry of a workspace is, if not a regular file.
type FileKind string

// The kinds of entry.
const (
	// FileLink is a symbolic link. Reading and writing follow it, as long as it stays in the workspace.
	FileLink FileKind = "link"
	// FileFolder is a folder.
	FileFolder FileKind = "folder"
)

// FileInfo describes a workspace file.
type FileInfo struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	Digest string `json:"digest" jsonschema:"SHA-256 of the whole file, in hex."`

	Kind       FileKind `json:"kind,omitempty" jsonschema:"Absent for a regular file. files.list gives a folder only while it is empty."`
	Target     string   `json:"target,omitempty" jsonschema:"Where a link points, in files.list."`
	Executable bool     `json:"executable,omitempty"`
}

// FilesParams are the params of files.list.
type FilesParams struct {
	Thread string `json:"thread"`
	After  string `json:"after,omitempty" jsonschema:"A path: returns the page after it."`
	Limit  int    `json:"limit,omitempty" jsonschema:"1,000 by default, 10,000 at most."`
}

// FilePage is the result of files.list.
type FilePage struct {
	Files []FileInfo `json:"files"`
	More  bool       `json:"more"`
}

// ReadParams are the params of files.read.
type ReadParams struct {
	Thread string `json:"thread"`
	Path   string `json:"path"`
	Offset int64  `json:"offset,omitempty"`
}

// FileRange is the result of files.read.
type FileRange struct {
	Data   []byte `json:"data" jsonschema:"At most 4 MiB, from the offset."`
	Size   int64  `json:"size" jsonschema:"Of the whole file."`
	Digest string `json:"digest" jsonschema:"Of the whole file. If it changes between ranges, start again."`
}

// WriteParams are the params of files.write.
type WriteParams struct {
	Thread   string  `json:"thread"`
	Path     string  `json:"path"`
	Data     *[]byte `json:"data,omitempty" jsonschema:"The content, up to 4 MiB. Give this or transfer."`
	Transfer string  `json:"transfer,omitempty" jsonschema:"An upload that holds the content. Success ends it."`
	IfDigest *string `json:"ifDigest,omitempty" jsonschema:"A conflict unless the file has this digest. Empty means that it must not exist."`
	Quiet    bool    `json:"quiet,omitempty" jsonschema:"The model is not told, as when a message is about to attach it."`
}

// DeleteParams are the params of files.delete.
type DeleteParams struct {
	Thread    string `json:"thread"`
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitempty" jsonschema:"Lets it delete a folder with all that is in it."`
}
