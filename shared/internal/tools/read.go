package tools

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"bobbin/shared/api"
	"bobbin/shared/internal/picture"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

var read = Tool{
	Spec: transcript.ToolSpec{
		Name:        "read",
		Description: "Read a text file or an image of the workspace. A long file comes in parts.",
		Schema: `{"type":"object","properties":{"path":{"type":"string"},` +
			`"from":{"type":"integer","description":"First line, from 1"},` +
			`"lines":{"type":"integer","description":"How many"},` +
			`"column":{"type":"integer","description":"Only when a result names one"}},"required":["path"]}`,
	},
	Local: localReport(readFile),
}

type readArgs struct {
	Path  string `json:"path"`
	From  int    `json:"from,omitempty"`
	Lines int    `json:"lines,omitempty"`
	// Column counts the bytes of the first line, from 1.
	Column int `json:"column,omitempty"`
}

const (
	// noteBytes is the part of a budget that is kept for the notes after a result.
	noteBytes = 256
	// minTextBytes lets paging advance under any budget.
	minTextBytes = 16
)

func (f *Files) room() int { return max(f.Budget-noteBytes, minTextBytes) }

func readFile(files *Files, args readArgs) (transcript.Report, error) {
	file, err := files.Tree.Stat(args.Path)
	if err != nil {
		return transcript.Report{}, err
	}
	image, err := picture.Prepare(file.Path, files.Tree.Reader(file), file.Size)
	if errors.Is(err, picture.ErrNotImage) {
		text, err := readText(files, file, args)
		return transcript.Report{Text: text}, err
	}
	return transcript.Report{
		Text:   fmt.Sprintf("%s is an image, shown at %d by %d pixels.", file.Path, image.Width, image.Height),
		Images: []transcript.Image{image},
	}, err
}

func readText(files *Files, file workspace.File, args readArgs) (string, error) {
	if args.From < 0 || args.Lines < 0 || args.Column < 0 {
		return "", api.Errorf(api.Invalid, "from, lines and column cannot be negative; the first line is 1")
	}
	args.From, args.Column = max(args.From, 1), max(args.Column, 1)
	shown, err := readPart(files.Tree, file, args, files.room())
	if err != nil {
		return "", err
	}
	var notes []string
	if !utf8.Valid(shown.text) {
		notes = append(notes, "The file is not UTF-8: ? stands for each run of bytes that cannot be shown.")
	}
	if note := shown.note(file, args); note != "" {
		notes = append(notes, note)
	}
	return withNotes(strings.ToValidUTF8(string(shown.text), "?"), notes), nil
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

func (p part) note(file workspace.File, args readArgs) string {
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
	return fmt.Sprintf("Lines %d-%d of a file of %d bytes. For more, read with from: %d.", args.From, next-1, file.Size, next)
}

// readPart gives as many whole lines as fit in room, or else the start of one.
func readPart(tree workspace.Tree, file workspace.File, args readArgs, room int) (part, error) {
	in := openText(tree, file, max(room+1, sniffBytes))
	binary, err := in.isBinary()
	if err != nil {
		return part{}, err
	}
	if binary {
		return part{}, api.Errorf(api.Invalid, "%q is a binary file of %d bytes, not UTF-8 text, so it cannot be read; the user can download it", file.Path, file.Size)
	}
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
