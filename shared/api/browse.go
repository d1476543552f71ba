package api

// ChildrenParams are the params of files.children.
type ChildrenParams struct {
	Thread string `json:"thread"`
	Folder string `json:"folder,omitempty" jsonschema:"The root by default."`
	From   string `json:"from,omitempty" jsonschema:"The next of the page before."`
	Limit  int    `json:"limit,omitempty" jsonschema:"1,000 by default, 10,000 at most."`
}

// ChildrenPage is the result of files.children.
type ChildrenPage struct {
	Files []FileInfo `json:"files"`
	Next  string     `json:"next,omitempty" jsonschema:"Set if there are more."`
	Total int64      `json:"total" jsonschema:"The entries of the whole workspace."`
	Bytes int64      `json:"bytes" jsonschema:"Their size."`
}

// FindFilesParams are the params of files.find.
type FindFilesParams struct {
	Thread string `json:"thread"`
	Query  string `json:"query" jsonschema:"Words that must all be in the path, whatever the case and accents."`
	Limit  int    `json:"limit,omitempty" jsonschema:"100 by default, 1,000 at most."`
}

// FoundFiles is the result of files.find.
type FoundFiles struct {
	Files []FileInfo `json:"files" jsonschema:"Matches in the name come before those in a folder, and short paths before long."`
	Total int64      `json:"total" jsonschema:"How many match."`
}

// AddParams are the params of files.add.
type AddParams struct {
	Thread   string      `json:"thread"`
	Folder   string      `json:"folder,omitempty" jsonschema:"Where it goes; the root by default."`
	Name     string      `json:"name" jsonschema:"As on the user's disk. It gets a number if it is taken, and _ for what no name may hold."`
	Transfer string      `json:"transfer" jsonschema:"An upload that holds the content. Success ends it."`
	Files    []AddedFile `json:"files,omitempty" jsonschema:"Makes it a folder of these, whose contents follow each other in the upload."`
	Quiet    bool        `json:"quiet,omitempty" jsonschema:"The model is not told, as when a message is about to attach it."`
}

// AddedFile is one file of a folder that is added.
type AddedFile struct {
	Path string `json:"path" jsonschema:"Within the folder."`
	Size int64  `json:"size"`
}

// Added is the result of files.add.
type Added struct {
	Path string `json:"path" jsonschema:"A folder's ends with a slash."`
}

// RenameParams are the params of files.rename.
type RenameParams struct {
	Thread string `json:"thread"`
	Path   string `json:"path"`
	To     string `json:"to" jsonschema:"The whole new path. One that is taken is a conflict."`
}

// Renamed is the result of files.rename.
type Renamed struct {
	Path string `json:"path" jsonschema:"The new path, as it is stored."`
}

// Revised is the result of a change of files that files.undo can take back.
type Revised struct {
	Revision int64 `json:"revision,omitempty" jsonschema:"Absent if nothing had to change."`
}

// UndoParams are the params of files.undo.
type UndoParams struct {
	Thread   string `json:"thread"`
	Revision int64  `json:"revision"`
}

// ZipParams are the params of files.zip.
type ZipParams struct {
	Thread string `json:"thread"`
	Folder string `json:"folder,omitempty" jsonschema:"The whole workspace by default."`
}
