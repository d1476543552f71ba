package api

// StatParams are the params of files.stat.
type StatParams struct {
	Thread string   `json:"thread"`
	Paths  []string `json:"paths" jsonschema:"10,000 at most."`
}

// FileStats is the result of files.stat.
type FileStats struct {
	Files   []FileInfo `json:"files" jsonschema:"Those of the paths that are files, spelled and ordered as given. Links are followed."`
	Version string     `json:"version" jsonschema:"Names the state of all the files. Workspaces with the same files have the same version."`
}

// TextEncoding is how a text file's bytes are read.
type TextEncoding string

// The encodings. A byte order mark overrides either.
const (
	EncodingUTF8 TextEncoding = "utf-8"
	// EncodingWestern is what Excel saves plain CSV in, in western Europe and the Americas.
	EncodingWestern TextEncoding = "windows-1252"
)

// TableCell is one value of a table.
type TableCell struct {
	Text   string   `json:"text"`
	Number *float64 `json:"number,omitempty" jsonschema:"The value of a number, or the days from 1899-12-30 to a date. An export that is not given it works it out from the text."`
	Link   string   `json:"link,omitempty" jsonschema:"An http, https or mailto URL."`
}

// TableParams are the params of tables.read.
type TableParams struct {
	Thread   string       `json:"thread"`
	Path     string       `json:"path" jsonschema:"An .xlsx or .xlsm file, or delimited text."`
	Sheet    int          `json:"sheet,omitempty" jsonschema:"Counts from 0."`
	Encoding TextEncoding `json:"encoding,omitempty" jsonschema:"Of delimited text. UTF-8 by default."`
}

// Table is the result of tables.read. It leaves out empty rows.
type Table struct {
	Sheets  []string      `json:"sheets,omitempty" jsonschema:"The names of a workbook's sheets."`
	Titles  []string      `json:"titles" jsonschema:"The text of the rows above the header."`
	Header  []TableCell   `json:"header"`
	Rows    [][]TableCell `json:"rows" jsonschema:"They may differ in length."`
	More    bool          `json:"more" jsonschema:"The rows end at the limit tableCells, or at 4 MiB of text, before the table does."`
	NotUTF8 bool          `json:"notUtf8,omitempty" jsonschema:"Some characters are lost: read it again with another encoding."`
	Notes   []string      `json:"notes,omitempty" jsonschema:"What was assumed, such as a decimal mark."`
}

// TableExportParams are the params of tables.export.
type TableExportParams struct {
	Rows     [][]TableCell `json:"rows,omitempty" jsonschema:"The table. Give this, or thread and path."`
	Thread   string        `json:"thread,omitempty"`
	Path     string        `json:"path,omitempty" jsonschema:"A file of delimited text."`
	Encoding TextEncoding  `json:"encoding,omitempty" jsonschema:"Of that file. UTF-8 by default."`
}

// DocumentParams are the params of documents.read.
type DocumentParams struct {
	Thread string `json:"thread"`
	Path   string `json:"path" jsonschema:"A .docx file."`
}

// Document is the result of documents.read.
type Document struct {
	Markdown string `json:"markdown"`
	More     bool   `json:"more" jsonschema:"The text ends at about 1 MiB, before the document does."`
}
