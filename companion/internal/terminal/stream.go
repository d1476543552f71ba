package terminal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"
)

// Style is how text looks on a terminal that has colours.
type Style string

// The styles.
const (
	Plain Style = ""
	Bold  Style = "1"
	Dim   Style = "2"
	Red   Style = "31"
	Green Style = "32"
)

// Is reports whether a standard stream is a terminal.
func Is(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Stream is an output through which nothing passes but as Text.
type Stream struct {
	to      io.Writer
	colours bool
	midLine bool
	// Err is the first failure to write.
	Err error
}

// NewStream wraps an output.
func NewStream(to io.Writer) *Stream {
	// Windows' older console shows styles as text.
	styled := runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != ""
	return &Stream{to: to, colours: styled && Is(to) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Print goes on where the last text ended.
func (s *Stream) Print(style Style, text string) {
	if text == "" {
		return
	}
	s.midLine, text = !strings.HasSuffix(text, "\n"), Text(text)
	if s.colours && style != Plain {
		text = "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	_, err := io.WriteString(s.to, text)
	s.Err = cmp.Or(s.Err, err)
}

// EndLine ends a line that has begun.
func (s *Stream) EndLine() {
	if s.midLine {
		s.Print(Plain, "\n")
	}
}

// Linef prints a line of its own.
func (s *Stream) Linef(style Style, format string, args ...any) {
	s.EndLine()
	s.Print(style, fmt.Sprintf(format, args...)+"\n")
}
