package api

// ChangesParams are the params of changes.list.
type ChangesParams struct {
	Thread  string `json:"thread"`
	Message int64  `json:"message" jsonschema:"The turn counts as far as this message, so give its last."`
	After   string `json:"after,omitempty" jsonschema:"A path: returns the page after it."`
	Limit   int    `json:"limit,omitempty" jsonschema:"100 by default, 1,000 at most."`
}

// ChangeKind is what a turn did to a file.
type ChangeKind string

// The kinds of change.
const (
	ChangeAdded   ChangeKind = "added"
	ChangeEdited  ChangeKind = "edited"
	ChangeDeleted ChangeKind = "deleted"
)

// ChangeState says which version of a changed file the workspace has now.
type ChangeState string

// The states of a change.
const (
	ChangeCurrent  ChangeState = "current"
	ChangeReverted ChangeState = "reverted"
	// ChangeSuperseded means that the file has neither version.
	ChangeSuperseded ChangeState = "superseded"
)

// ChangedFile is what one turn did to one file.
type ChangedFile struct {
	Path   string      `json:"path"`
	Change ChangeKind  `json:"change"`
	State  ChangeState `json:"state"`
	Kind   FileKind    `json:"kind,omitempty"`
	Size   int64       `json:"size" jsonschema:"After the turn, or before it if the file was deleted."`
	From   int64       `json:"from" jsonschema:"With to: the revisions to give files.diff."`
	To     int64       `json:"to"`
	Lines  *LineCount  `json:"lines,omitempty" jsonschema:"Absent unless it is text, and once a page has compared 2 MiB."`
}

// LineCount counts the lines of a diff.
type LineCount struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// ChangePage is the result of changes.list.
type ChangePage struct {
	Turn     int64         `json:"turn" jsonschema:"The id of the turn's first message."`
	Files    []ChangedFile `json:"files"`
	More     bool          `json:"more"`
	Total    int           `json:"total" jsonschema:"The files that the turn changed."`
	Reverted int           `json:"reverted" jsonschema:"Those of them that are as they were before it."`
	Git      int           `json:"git,omitempty" jsonschema:"Those of them that are under .git. They are not listed, but are reverted with all the others."`
}

// RevertParams are the params of changes.revert.
type RevertParams struct {
	Thread    string `json:"thread"`
	Message   int64  `json:"message" jsonschema:"As for changes.list."`
	Path      string `json:"path,omitempty" jsonschema:"One of the turn's files; all of them by default."`
	Reapply   bool   `json:"reapply,omitempty" jsonschema:"Puts back the turn's own version instead."`
	Overwrite bool   `json:"overwrite,omitempty" jsonschema:"Without it, a file that has neither version is a conflict, and nothing changes."`
}

// DiffParams are the params of files.diff.
type DiffParams struct {
	Thread string  `json:"thread"`
	Path   string  `json:"path"`
	From   int64   `json:"from,omitempty" jsonschema:"A revision of any line; the head by default."`
	To     int64   `json:"to,omitempty" jsonschema:"The head by default."`
	Text   *string `json:"text,omitempty" jsonschema:"Unsaved content, in place of to."`
	Whole  bool    `json:"whole,omitempty" jsonschema:"Gives every unchanged line, not only three around each change."`
}

// Diff is the result of files.diff.
type Diff struct {
	Hunks []Hunk   `json:"hunks"`
	Notes []string `json:"notes,omitempty" jsonschema:"What the hunks do not show, and why."`
}

// Hunk is a run of changed lines with those around it.
type Hunk struct {
	From  int        `json:"from" jsonschema:"The number of its first line in the old version."`
	To    int        `json:"to" jsonschema:"And in the new one."`
	Lines []DiffLine `json:"lines"`
}

// LineChange is what happened to a line.
type LineChange string

// The changes of a line.
const (
	LineAdded   LineChange = "added"
	LineRemoved LineChange = "removed"
)

// DiffLine is one line of a hunk.
type DiffLine struct {
	Change LineChange `json:"change,omitempty" jsonschema:"Absent if both versions have it."`
	Text   string     `json:"text" jsonschema:"With its line end, if it has one."`
}
