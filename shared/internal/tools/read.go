package tools

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"bobbin/shared/api"
	"bobbin/shared/internal/office"
	"bobbin/shared/internal/picture"
	"bobbin/shared/internal/plaintext"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

var read = Tool{
	Spec: transcript.ToolSpec{
		Name:        "read",
		Description: "Read a workspace file: text, image, PDF, Word or Excel. A long file comes in parts.",
		Schema: `{"type":"object","properties":{"path":{"type":"string"},` +
			`"from":{"type":"integer","description":"First line, from 1"},` +
			`"lines":{"type":"integer","description":"How many"},` +
			`"page":{"type":"integer","description":"See this page of a PDF as an image"},` +
			`"encoding":{"type":"string","enum":["utf-8","windows-1252"]},` +
			`"column":{"type":"integer","description":"Only when a result names one"}},"required":["path"]}`,
	},
	Local: localReport(readFile),
}

type readArgs struct {
	Path  string `json:"path"`
	From  int    `json:"from,omitempty"`
	Lines int    `json:"lines,omitempty"`
	// Column counts the bytes of the first line, from 1.
	Column   int              `json:"column,omitempty"`
	Page     int              `json:"page,omitempty"`
	Encoding api.TextEncoding `json:"encoding,omitempty"`
}

const (
	// noteBytes is the part of a budget that is kept for the notes after a result.
	noteBytes = 256
	// minTextBytes lets paging advance under any budget.
	minTextBytes = 16
)

func (f *Files) room() int { return max(f.Budget-noteBytes, minTextBytes) }

func (args *readArgs) clean() error {
	if args.From < 0 || args.Lines < 0 || args.Column < 0 || args.Page < 0 {
		return api.Errorf(api.Invalid, "from, lines, column and page cannot be negative; the first is 1")
	}
	args.From, args.Column = max(args.From, 1), max(args.Column, 1)
	return plaintext.CheckEncoding(args.Encoding)
}

func readFile(files *Files, args readArgs) (report transcript.Report, err error) {
	file, err := files.Tree.Stat(args.Path)
	if err = cmp.Or(err, args.clean()); err != nil {
		return report, err
	}
	image, err := picture.Prepare(file.Path, files.Tree.Reader(file), file.Size)
	switch {
	case !errors.Is(err, picture.ErrNotImage):
		report.Text = fmt.Sprintf("%s is an image, shown at %d by %d pixels.", file.Path, image.Width, image.Height)
		report.Images = []transcript.Image{image}
	case isPDF(files.Tree, file):
		err = api.Errorf(api.Invalid, "%q is a PDF, which this host cannot read; the browser extension can", file.Path)
	case args.Page > 1:
		err = api.Errorf(api.Invalid, "only a PDF has pages; read %q with from", file.Path)
	case office.IsDocument(file.Path):
		report.Text, err = readWord(files, file, args)
	case office.IsWorkbook(file.Path):
		report.Text, err = readWorkbook(files, file, args)
	default:
		report.Text, err = readText(files, file, args)
	}
	return report, err
}

func readText(files *Files, file workspace.File, args readArgs) (string, error) {
	in := openTextAs(args.Encoding, files.Tree, file, max(files.room()+1, sniffBytes))
	binary, err := in.isBinary()
	if err != nil {
		return "", err
	}
	if binary {
		return "", binaryError(file)
	}
	shown, err := readPart(in, args, files.room())
	return shown.withNotes(fmt.Sprintf("a file of %d bytes", file.Size), args), err
}

func withNotes(body string, notes []string) string {
	if len(notes) == 0 {
		return body
	}
	if body != "" {
		body = strings.TrimSuffix(body, "\n") + "\n\n"
	}
	return body + "[" + strings.Join(notes, " ") + "]"
}

// part is a stretch of a file's text.
type part struct {
	text []byte
	more bool
}

// withNotes is the part as the model gets it. extent names the whole.
func (p part) withNotes(extent string, args readArgs, notes ...string) string {
	if !utf8.Valid(p.text) {
		notes = append(notes, "The file is not UTF-8: ? stands for each run of bytes that cannot be shown. If it is from Windows, try encoding: windows-1252.")
	}
	if note := p.note(extent, args); note != "" {
		notes = append(notes, note)
	}
	return withNotes(strings.ToValidUTF8(string(p.text), "?"), notes)
}

func (p part) note(extent string, args readArgs) string {
	lines := bytes.Count(p.text, []byte("\n"))
	switch {
	case len(p.text) == 0:
		return "The file is empty."
	case !p.more:
		return ""
	case lines == 0:
		return fmt.Sprintf("Line %d goes on. For more, read with from: %[1]d, column: %d.", args.From, args.Column+len(p.text))
	}
	next := args.From + lines
	return fmt.Sprintf("Lines %d-%d of %s. For more, read with from: %d.", args.From, next-1, extent, next)
}

// readPart gives as many whole lines as fit in room, or else the start of one.
func readPart(in text, args readArgs, room int) (part, error) {
	if err := seek(in, args.From, args.Column); err != nil {
		return part{}, err
	}
	ahead, err := in.Peek(min(room+1, in.Size()))
	if unlessEOF(err) != nil {
		return part{}, err
	}
	end, lines := 0, 0
	for line := range bytes.Lines(ahead) {
		if end+len(line) > room || (lines == args.Lines && lines > 0) {
			break
		}
		end += len(line)
		lines++
	}
	if end == 0 && len(ahead) > 0 {
		end = runeStart(ahead, room)
	}
	return part{text: ahead[:end], more: end < len(ahead)}, nil
}

func seek(in text, line, column int) error {
	for passed := 0; line > 1; passed++ {
		if _, err := in.Peek(1); err != nil {
			if unlessEOF(err) != nil {
				return err
			}
			return api.Errorf(api.Invalid, "the file has only %s; read with a smaller from", counted(passed, "line"))
		}
		if passed == line-1 {
			break
		}
		if err := in.skipLine(); err != nil {
			return err
		}
	}
	return seekColumn(in, column)
}

func seekColumn(in text, column int) error {
	for at := 1; at < column; {
		char, size, err := in.ReadRune()
		if unlessEOF(err) != nil {
			return err
		}
		if err != nil || char == '\n' {
			return api.Errorf(api.Invalid, "the line ends before column %d; read without a column", column)
		}
		at += size
	}
	return nil
}
