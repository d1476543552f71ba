package tools

import (
	"bufio"
	"io"
	"iter"
	"path"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/office"
	"bobbin/shared/internal/table"
	"bobbin/shared/internal/workspace"
)

// maxDocumentBytes bounds the text that one read passes over, as a small workbook can repeat one long cell for ever.
const maxDocumentBytes = 4 * api.MaxFileBytes

// unreadable says what to do about the binary formats that users bring most often.
var unreadable = map[string]string{
	".doc .odt .rtf .pages":               "save it as .docx or PDF",
	".xls .xlsb .ods .numbers":            "save it as .xlsx or CSV",
	".ppt .pptx .odp .key":                "save it as PDF",
	".heic .heif .avif .tif .tiff .bmp":   "save it as PNG or JPEG",
	".mp3 .wav .m4a .ogg .mp4 .mov .webm": "give a transcript",
}

func binaryError(file workspace.File) error {
	ending := strings.ToLower(path.Ext(file.Path))
	for endings, advice := range unreadable {
		if ending != "" && strings.Contains(endings+" ", ending+" ") {
			return api.Errorf(api.Invalid, "%q cannot be read, as Bobbin has no reader for %s files; ask the user to %s", file.Path, ending, advice)
		}
	}
	return api.Errorf(api.Invalid, "%q is a binary file of %d bytes, not UTF-8 text, so it cannot be read; the user can download it", file.Path, file.Size)
}

func readWord(files *Files, file workspace.File, args readArgs) (string, error) {
	pieces := office.WordText(file.Path, files.Tree.Reader(file), file.Size)
	shown, err := readPieces(pieces, args, files.room())
	if err == nil && len(shown.text) == 0 {
		return "[The document has no text.]", nil
	}
	return shown.withNotes("the document's text", args), err
}

func readWorkbook(files *Files, file workspace.File, args readArgs) (string, error) {
	book, err := office.OpenWorkbook(file.Path, files.Tree.Reader(file), file.Size)
	if err != nil {
		return "", err
	}
	// With many sheets, a part alone would not tell the model that the others exist.
	var names []string
	for _, sheet := range book.Sheets {
		names = append(names, sheet.Title())
	}
	extent := "the sheets " + excerpt([]byte(strings.Join(names, ", ")), 0, noteBytes)
	shown, err := readPieces(table.Text(book.Sheets), args, max(files.room()-noteBytes, minTextBytes))
	return shown.withNotes(extent, args, book.Notes()...), err
}

// readPieces makes only as much of a text as the part needs.
func readPieces(pieces iter.Seq2[string, error], args readArgs, room int) (part, error) {
	next, stop := iter.Pull2(pieces)
	defer stop()
	return readPart(text{bufio.NewReaderSize(&pieceReader{next: next}, room+1)}, args, room)
}

type pieceReader struct {
	next  func() (string, error, bool)
	piece string
	total int
	err   error
}

func (r *pieceReader) Read(into []byte) (int, error) {
	for r.piece == "" && r.err == nil {
		var more bool
		r.piece, r.err, more = r.next()
		if r.total += len(r.piece); !more {
			r.err = io.EOF
		} else if r.total > maxDocumentBytes {
			r.err = api.Errorf(api.Limit, "only the first %d MiB of a document's text can be read", maxDocumentBytes>>20)
		}
	}
	if r.err != nil {
		return 0, r.err
	}
	n := copy(into, r.piece)
	r.piece = r.piece[n:]
	return n, nil
}
