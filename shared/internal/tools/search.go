package tools

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"bobbin/shared/api"
	"bobbin/shared/internal/workspace"
	"bobbin/shared/transcript"
)

var search = Tool{
	Spec: transcript.ToolSpec{
		Name:        "search",
		Description: "List the workspace's files or, with a pattern, the lines that match.",
		Schema: `{"type":"object","properties":{"glob":{"type":"string","description":"Such as *.csv or src/**/*.js"},` +
			`"pattern":{"type":"string","description":"RE2 regular expression; (?i) ignores case"}}}`,
	},
	Local: local(searchFiles),
}

type searchArgs struct {
	Glob    string `json:"glob,omitempty"`
	Pattern string `json:"pattern,omitempty"`
}

const (
	// A search holds up its thread, so it opens no more files once it has read this much.
	maxSearchedBytes = 128 << 20
	maxPatternBytes  = 1024
	// wholeLineBytes is the longest line that is matched in memory.
	wholeLineBytes = 256 << 10
	excerptBytes   = 240
)

var errNoRoom = errors.New("the result is full")

// searcher gathers one search's result.
type searcher struct {
	files   *Files
	pattern *regexp.Regexp
	out     strings.Builder

	chosen, binary, damaged int
	searchedBytes           int64
}

func searchFiles(files *Files, args searchArgs) (string, error) {
	chosen, err := parseGlob(args.Glob)
	if err != nil {
		return "", err
	}
	s := searcher{files: files}
	if s.pattern, err = parsePattern(args.Pattern); err != nil {
		return "", err
	}
	for file, err := range chosen.files(files.Tree) {
		if err != nil {
			return "", err
		}
		if s.searchedBytes >= maxSearchedBytes {
			return s.result(fmt.Sprintf("Stopped after %d MiB, with files left to search. Narrow the glob.", maxSearchedBytes>>20)), nil
		}
		switch err := s.file(file); {
		case errors.Is(err, errNoRoom):
			return s.result("There are more. Narrow the glob or the pattern."), nil
		case api.KindOf(err) == api.Corrupt:
			s.damaged++
		case err != nil:
			return "", err
		}
	}
	switch {
	case s.chosen == 0 && chosen == "":
		return "The workspace has no files.", nil
	case s.chosen == 0:
		return "No file matches the glob. Search without one to list them all.", nil
	case s.out.Len() == 0:
		return s.result(fmt.Sprintf("No line matches in %s.", counted(s.chosen-s.binary-s.damaged, "file"))), nil
	}
	return s.result(), nil
}

func parsePattern(pattern string) (*regexp.Regexp, error) {
	if len(pattern) > maxPatternBytes {
		return nil, api.Errorf(api.Invalid, "the pattern is longer than %d bytes; search for a part of it", maxPatternBytes)
	}
	compiled, err := regexp.Compile(norm.NFC.String(pattern))
	if err != nil {
		return nil, api.Errorf(api.Invalid, `%w. To find it as plain text, put \Q before it`, err)
	}
	return compiled, nil
}

func (s *searcher) result(notes ...string) string {
	if s.binary > 0 {
		notes = append(notes, fmt.Sprintf("Skipped %s.", counted(s.binary, "binary file")))
	}
	if s.damaged > 0 {
		notes = append(notes, fmt.Sprintf("Could not read all of %s.", counted(s.damaged, "damaged file")))
	}
	return withNotes(s.out.String(), notes)
}

func (s *searcher) add(format string, args ...any) error {
	line := fmt.Sprintf(format, args...)
	if s.out.Len()+len(line) >= s.files.room() {
		return errNoRoom
	}
	s.out.WriteString(line + "\n")
	return nil
}

func (s *searcher) file(file workspace.File) error {
	s.chosen++
	switch listing := s.pattern.String() == ""; {
	case listing && file.Mode.IsDir():
		return s.add("%s/ (empty folder)", file.Path)
	case listing && file.IsLink():
		return s.add("%s (link)", file.Path)
	case listing:
		return s.add("%s (%s)", file.Path, counted(file.Size, "byte"))
	case !file.Mode.IsRegular():
		return nil
	}
	in := openText(s.files.Tree, file, wholeLineBytes)
	binary, err := in.isBinary()
	if err != nil {
		return err
	}
	if binary {
		s.binary++
		return nil
	}
	s.searchedBytes += file.Size
	for number := 1; ; number++ {
		piece, more, err := in.piece()
		if err != nil || len(piece) == 0 {
			return err
		}
		if more {
			err = s.longLine(file.Path, number, &restOfLine{in: in, piece: piece, more: true})
		} else {
			err = s.line(file.Path, number, norm.NFC.Bytes(bytes.TrimSuffix(piece, []byte("\n"))))
		}
		if err != nil {
			return err
		}
	}
}

func (s *searcher) line(path string, number int, line []byte) error {
	match := s.pattern.FindIndex(line)
	switch {
	case match == nil:
		return nil
	case len(line) <= excerptBytes:
		return s.add("%s:%d: %s", path, number, excerpt(line, 0, excerptBytes))
	}
	return s.add("%s:%d, column %d: %s", path, number, match[0]+1, excerpt(line, max(match[0]-excerptBytes/4, 0), excerptBytes))
}

func (s *searcher) longLine(path string, number int, line io.Reader) error {
	match := s.pattern.FindReaderIndex(bufio.NewReader(line))
	if _, err := io.Copy(io.Discard, line); err != nil || match == nil {
		return err
	}
	return s.add("%s:%d, column %d: (a very long line; read it from this column)", path, number, match[0]+1)
}
