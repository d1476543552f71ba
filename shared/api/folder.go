package api

// FolderLink ties a thread to a folder on disk.
type FolderLink struct {
	Folder string `json:"folder" jsonschema:"The id under which the host keeps the folder."`
	Name   string `json:"name"`
	AtOnce bool   `json:"atOnce,omitempty" jsonschema:"Changes are written without folder.apply."`
}

// LinkParams are the params of folder.link.
type LinkParams struct {
	Thread string `json:"thread"`
	FolderLink
}

// FolderUpdateParams are the params of folder.update.
type FolderUpdateParams struct {
	Thread string `json:"thread"`
	AtOnce bool   `json:"atOnce"`
}

// FolderParams are the params of folder.get.
type FolderParams struct {
	Thread string `json:"thread"`
	Limit  int    `json:"limit,omitempty" jsonschema:"For each list: 100 by default, 50,000 at most."`
}

// WriteState says whether a change can be written to the folder.
type WriteState string

// The states of a change that is not on disk, in the order of folder.get.
const (
	// WriteConflict means that the file has changed on disk too.
	WriteConflict WriteState = "conflict"
	// WriteRefused means that it cannot be written.
	WriteRefused WriteState = "refused"
	WriteReady   WriteState = "ready"
	// WriteOptional is an attachment or a tool's output, which is written only when it is named.
	WriteOptional WriteState = "optional"
	WriteIgnored  WriteState = "ignored"
)

// FolderChange is a change of the workspace that is not on disk.
type FolderChange struct {
	Path   string     `json:"path" jsonschema:"It ends with a slash for a folder that is ignored as a whole."`
	Change ChangeKind `json:"change"`
	State  WriteState `json:"state"`
	Reason string     `json:"reason,omitempty" jsonschema:"Why it is not written, or why the last try failed."`
	Disk   string     `json:"disk,omitempty" jsonschema:"The digest of the file on disk, if there is one."`
}

// UnreadFile is something in the folder that is neither read in nor ignored.
type UnreadFile struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// FolderState is the result of folder.get.
type FolderState struct {
	Problem   *Error         `json:"problem,omitempty" jsonschema:"Why the folder cannot be reached: forbidden until the user allows it again. Nothing else is then known."`
	Version   string         `json:"version" jsonschema:"Names the state of the workspace, for folder.apply."`
	Changes   []FolderChange `json:"changes" jsonschema:"Conflicts first."`
	More      bool           `json:"more"`
	Ready     int            `json:"ready"`
	Conflicts int            `json:"conflicts"`
	Refused   int            `json:"refused"`
	Unread    []UnreadFile   `json:"unread" jsonschema:"As of the last refresh since the engine started."`
	Undo      []string       `json:"undo" jsonschema:"The files that folder.undo would change."`
	UndoTotal int            `json:"undoTotal"`
}

// ApplyParams are the params of folder.apply.
type ApplyParams struct {
	Thread  string   `json:"thread"`
	Paths   []string `json:"paths,omitempty" jsonschema:"Every change that is ready, by default."`
	Version *string  `json:"version,omitempty" jsonschema:"From folder.get. If the workspace has changed since, that is a conflict."`
}

// Applied says what reached the disk.
type Applied struct {
	Written int            `json:"written" jsonschema:"The files that were written or deleted."`
	Left    []FolderChange `json:"left" jsonschema:"The first 100 conflicts, refusals and failures."`
}

// Side is one of the two places that a linked file is in.
type Side string

// The sides.
const (
	SideThread Side = "thread"
	SideDisk   Side = "disk"
)

// ResolveParams are the params of folder.resolve.
type ResolveParams struct {
	Thread string `json:"thread"`
	Path   string `json:"path"`
	Keep   Side   `json:"keep"`
	Disk   string `json:"disk,omitempty" jsonschema:"From folder.get. If the file on disk has changed since, that is a conflict."`
}

// FolderDiffParams are the params of folder.diff.
type FolderDiffParams struct {
	Thread string `json:"thread"`
	Path   string `json:"path"`
	Whole  bool   `json:"whole,omitempty" jsonschema:"As for files.diff."`
}

// FolderUndoParams are the params of folder.undo.
type FolderUndoParams struct {
	Thread  string `json:"thread"`
	Decline bool   `json:"decline,omitempty" jsonschema:"Leaves the disk as it is, and ends the offer."`
}

// FolderProgress is how far the work on a folder has come.
type FolderProgress struct {
	Writing bool `json:"writing,omitempty"`
	Done    int  `json:"done"`
	Total   int  `json:"total" jsonschema:"Files; 0 while they are being counted."`
}
