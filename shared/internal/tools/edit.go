package tools

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

var edit = Tool{
	Spec: transcript.ToolSpec{
		Name:        "edit",
		Description: "Replace exact text in a file. old must occur once, unless all is true.",
		Schema: `{"type":"object","properties":{"path":{"type":"string"},"old":{"type":"string"},` +
			`"new":{"type":"string"},"all":{"type":"boolean"}},"required":["path","old","new"]}`,
	},
	Local: local(editFile),
}

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old"`
	New  string `json:"new"`
	All  bool   `json:"all,omitempty"`
}

// namedMatches is how many matches a refusal names.
const namedMatches = 5

var toLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func editFile(files *Files, args editArgs) (string, error) {
	args.Old, args.New = toLF.Replace(args.Old), toLF.Replace(args.New)
	switch args.Old {
	case "":
		return "", api.Errorf(api.Invalid, "old is empty; give the text to replace, or use write for a whole file")
	case args.New:
		return "", api.Errorf(api.Invalid, "old and new are the same, so nothing would change; to change only line ends, use write")
	}
	file, err := files.Tree.Stat(args.Path)
	if err != nil {
		return "", err
	}
	lineEnd, err := checkEditable(files.Tree, file, args.New)
	if err != nil {
		return "", err
	}
	lines, err := matchLines(rawBytes(files.Tree, file), args.Old)
	switch {
	case err != nil:
		return "", err
	case len(lines) == 0:
		return "", noMatch(files, file, args.Old)
	case len(lines) > 1 && !args.All:
		return "", manyMatches(files, file, lines)
	}
	edited := newSplicer(rawBytes(files.Tree, file), rawBytes(files.Tree, file), args.Old, args.New, lineEnd)
	if files.Tree, _, err = files.Tree.Write(file.Path, edited); err != nil {
		return "", err
	}
	if edited.count > 1 {
		return fmt.Sprintf("Edited %s in %d places, from line %d.", file.Path, edited.count, lines[0]), nil
	}
	return fmt.Sprintf("Edited %s at line %d.", file.Path, lines[0]), nil
}

// checkEditable refuses a file that the added UTF-8 would spoil, and finds its kind of line end.
func checkEditable(tree workspace.Tree, file workspace.File, added string) (lineEnd string, err error) {
	head, err := io.ReadAll(io.LimitReader(rawBytes(tree, file), sniffBytes))
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return "", api.Errorf(api.Invalid, "%q is binary or UTF-16, not UTF-8 text, so it cannot be edited; use write to replace it", file.Path)
	}
	if utf8.RuneCountInString(added) < len(added) {
		_, err := io.Copy(io.Discard, transform.NewReader(rawBytes(tree, file), encoding.UTF8Validator))
		if errors.Is(err, encoding.ErrInvalidUTF8) {
			return "", api.Errorf(api.Invalid, "%q is not UTF-8, so only ASCII can be put into it; use write to replace it", file.Path)
		}
		if err != nil {
			return "", err
		}
	}
	return firstLineEnd(rawBytes(tree, file))
}

// matchLines gives the line of each match, overlapping ones too, up to one more than namedMatches.
func matchLines(raw io.Reader, old string) ([]int, error) {
	var lines []int
	found := newFinder(raw, old, 1)
	for line := 1; len(lines) <= namedMatches && found.Scan(); line += bytes.Count(found.Bytes(), []byte("\n")) {
		if found.matched {
			lines = append(lines, line)
		}
	}
	return lines, found.Err()
}

func manyMatches(files *Files, file workspace.File, lines []int) error {
	count := strconv.Itoa(len(lines))
	if len(lines) > namedMatches {
		count, lines = fmt.Sprint("more than ", namedMatches), lines[:namedMatches]
	}
	quoted, err := quoteLines(files, file, slices.Compact(lines))
	if err != nil {
		return err
	}
	return api.Errorf(api.Invalid, "old occurs %s times in %q, so nothing was changed. Add text from around the one you mean, or set all to true. It starts in:%s",
		count, file.Path, quoted)
}

func noMatch(files *Files, file workspace.File, old string) error {
	lines, err := nearestLines(openText(files.Tree, file, sniffBytes), old)
	if err != nil {
		return err
	}
	if len(lines) == 0 {
		return api.Errorf(api.Invalid, "old is not in %q, nor anything like it, so nothing was changed. Read the file, and copy the text exactly.", file.Path)
	}
	quoted, err := quoteLines(files, file, lines)
	if err != nil {
		return err
	}
	return api.Errorf(api.Invalid, "old is not in %q, so nothing was changed. Copy the text exactly, with its spaces and accents. The nearest lines are:%s", file.Path, quoted)
}
