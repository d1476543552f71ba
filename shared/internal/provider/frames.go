package provider

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode"

	"bobbin/shared/api"
)

// Framing cuts a response body into JSON payloads.
type Framing struct {
	// openings are the ways in which such a stream can start.
	openings []string
	// next returns one payload, or io.EOF after the last.
	next func(body *bufio.Reader) ([]byte, error)
}

var (
	// SSE is server-sent events. Only their data counts: every format repeats an event's name in it.
	SSE = Framing{openings: []string{":", "data:", "event:", "id:", "retry:"}, next: nextEvent}
	// NDJSON is one JSON object a line.
	NDJSON = Framing{openings: []string{`{"`, "{ "}, next: nextObject}
	// unframed is a reply that was not streamed.
	unframed = Framing{openings: []string{"{"}, next: wholeBody}
)

// Next returns one payload, or io.EOF after the last.
func (f Framing) Next(body *bufio.Reader) ([]byte, error) { return f.next(body) }

var errTooLong = fmt.Errorf("it is larger than %d MiB", api.MaxStepBytes>>20)

func nextEvent(body *bufio.Reader) ([]byte, error) {
	var data []byte
	for {
		line, err := nextLine(body)
		if len(data) > 0 && (errors.Is(err, io.EOF) || err == nil && len(line) == 0) {
			return data, nil
		}
		if err != nil {
			return nil, err
		}
		value, isData := bytes.CutPrefix(line, []byte("data:"))
		if !isData {
			continue
		}
		if len(data) > 0 {
			data = append(data, '\n')
		}
		if data = append(data, bytes.TrimSpace(value)...); len(data) > api.MaxStepBytes {
			return nil, errTooLong
		}
	}
}

func nextObject(body *bufio.Reader) ([]byte, error) {
	for {
		if line, err := nextLine(body); err != nil || len(line) > 0 {
			return line, err
		}
	}
}

func wholeBody(body *bufio.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, api.MaxStepBytes+1))
	if len(data) > api.MaxStepBytes {
		return nil, errTooLong
	}
	return data, err
}

// nextLine looks at each byte once, which bufio.Scanner does not on a long line.
func nextLine(body *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := body.ReadSlice('\n')
		if line = append(line, part...); len(line) > api.MaxStepBytes {
			return nil, errTooLong
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil, errors.Is(err, io.EOF) && len(line) > 0:
			return bytes.TrimSpace(line), nil
		default:
			return nil, err
		}
	}
}

// opens skips a byte order mark and white space, and reports whether such a stream follows.
func (f Framing) opens(body *bufio.Reader) (bool, error) {
	for {
		r, _, err := body.ReadRune()
		if err != nil {
			return false, err
		}
		if r != '\uFEFF' && !unicode.IsSpace(r) {
			break
		}
	}
	if err := body.UnreadRune(); err != nil {
		return false, err
	}
	// A body cut within its opening counts as a stream, and so as one that broke.
	start, _ := body.Peek(len("event:"))
	return slices.ContainsFunc(f.openings, func(opening string) bool {
		shared := min(len(start), len(opening))
		return string(start[:shared]) == opening[:shared]
	}), nil
}
