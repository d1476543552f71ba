package provider

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"bobbin/shared/api"
)

// Framing cuts a response body into JSON payloads.
type Framing struct {
	// opens reports whether a body that starts with first can be such a stream.
	opens func(first byte) bool
	// next returns one payload, or io.EOF after the last.
	next func(body *bufio.Reader) ([]byte, error)
}

var (
	// SSE is server-sent events. Only their data counts: every format repeats an event's name in it.
	SSE = Framing{opens: opensEvent, next: nextEvent}
	// NDJSON is one JSON object a line.
	NDJSON = Framing{opens: func(first byte) bool { return first == '{' }, next: nextObject}
)

var errTooLong = fmt.Errorf("it is larger than %d MiB", api.MaxStepBytes>>20)

// opensEvent accepts a comment, or the start of data, event, id or retry.
func opensEvent(first byte) bool { return bytes.IndexByte([]byte(":deir"), first) >= 0 }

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

// firstByte skips a byte order mark and white space, and peeks at what follows.
func firstByte(body *bufio.Reader) (byte, error) {
	for {
		r, _, err := body.ReadRune()
		if err != nil {
			return 0, err
		}
		if r == '\uFEFF' || r == ' ' || r == '\t' || r == '\r' || r == '\n' {
			continue
		}
		if err := body.UnreadRune(); err != nil {
			return 0, err
		}
		first, err := body.Peek(1)
		if err != nil {
			return 0, err
		}
		return first[0], nil
	}
}
