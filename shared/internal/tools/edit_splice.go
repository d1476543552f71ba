package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"

	"bobbin/shared/internal/plaintext"
)

// finder cuts a file, with its line ends read as LF, into matches and the gaps between them.
type finder struct {
	*bufio.Scanner
	// matched says what the current token is.
	matched bool
}

// newFinder takes stride bytes of each match as its token, and looks on from there.
func newFinder(raw io.Reader, old string, stride int) *finder {
	f := &finder{Scanner: bufio.NewScanner(plaintext.UnixLines(raw))}
	wanted := []byte(old)
	f.Buffer(make([]byte, 2*len(old)+bufio.MaxScanTokenSize), 0)
	f.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if len(data) == 0 || (len(data) < 2*len(old) && !atEOF) {
			return 0, nil, nil
		}
		size := bytes.Index(data, wanted)
		f.matched = size == 0
		switch {
		case f.matched:
			size = stride
		case size < 0 && atEOF:
			size = len(data)
		case size < 0:
			size = len(data) - len(old) + 1
		}
		return size, data[:size], nil
	})
	return f
}

// splicer streams a file with every match replaced. It finds matches in one pass over the
// file and copies from a second, so that what it keeps has its own line ends.
type splicer struct {
	found *finder
	raw   *bufio.Reader
	// What old and new have in common at each end is kept, not replaced.
	before, removed, after int
	added                  string
	// lineEnd is the last one passed, and is given to added lines.
	lineEnd string
	count   int
	ready   bytes.Buffer
}

func newSplicer(search, raw io.Reader, old, replacement, lineEnd string) *splicer {
	s := &splicer{found: newFinder(search, old, len(old)), raw: bufio.NewReader(raw), lineEnd: lineEnd}
	shorter := min(len(old), len(replacement))
	for s.before < shorter && old[s.before] == replacement[s.before] {
		s.before++
	}
	for s.before+s.after < shorter && old[len(old)-1-s.after] == replacement[len(replacement)-1-s.after] {
		s.after++
	}
	s.removed = len(old) - s.before - s.after
	s.added = replacement[s.before : len(replacement)-s.after]
	return s
}

func (s *splicer) Read(into []byte) (int, error) {
	for s.ready.Len() == 0 {
		if !s.found.Scan() {
			return 0, cmp.Or(s.found.Err(), io.EOF)
		}
		if err := s.next(); err != nil {
			return 0, err
		}
	}
	return s.ready.Read(into)
}

func (s *splicer) next() error {
	if !s.found.matched {
		return s.pass(len(s.found.Bytes()))
	}
	s.count++
	if err := s.pass(s.before); err != nil {
		return err
	}
	kept := s.ready.Len()
	if err := s.pass(s.removed); err != nil {
		return err
	}
	s.ready.Truncate(kept)
	s.ready.WriteString(strings.ReplaceAll(s.added, "\n", s.lineEnd))
	return s.pass(s.after)
}

// pass copies count bytes, of which a CRLF is one.
func (s *splicer) pass(count int) error {
	for range count {
		b, err := s.raw.ReadByte()
		if err != nil {
			return err
		}
		if b != '\r' && b != '\n' {
			s.ready.WriteByte(b)
			continue
		}
		if s.lineEnd, err = finishLineEnd(s.raw, b); err != nil {
			return err
		}
		s.ready.WriteString(s.lineEnd)
	}
	return nil
}

// finishLineEnd reads the rest of the line end that began with first.
func finishLineEnd(raw *bufio.Reader, first byte) (string, error) {
	if first == '\n' {
		return "\n", nil
	}
	if next, err := raw.Peek(1); err != nil || next[0] != '\n' {
		return "\r", unlessEOF(err)
	}
	_, err := raw.Discard(1)
	return "\r\n", err
}

// firstLineEnd is LF for a file that has none.
func firstLineEnd(file io.Reader) (string, error) {
	raw := bufio.NewReader(file)
	for {
		b, err := raw.ReadByte()
		if err != nil {
			return "\n", unlessEOF(err)
		}
		if b == '\r' || b == '\n' {
			return finishLineEnd(raw, b)
		}
	}
}
