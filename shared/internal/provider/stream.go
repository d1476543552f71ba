package provider

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"bobbin/shared/internal/port"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// Parser knows one format's payloads, and keeps what it needs between them. Its methods return
// ErrForeign for JSON of another format, and a *ServerError for the server's own error.
type Parser interface {
	// Take adds one payload of a stream to the draft. It returns true for the completion marker.
	Take(payload []byte, draft *Draft) (done bool, err error)
	// TakeWhole fills the draft from a reply that was not streamed.
	TakeWhole(body []byte, draft *Draft) error
}

// Closer is a Parser of a format whose completion marker may have payloads after it.
type Closer interface {
	// Close returns nil if the stream, which has ended in good order, held the marker.
	Close(draft *Draft) error
}

var (
	// ErrForeign means that a payload is well-formed, but not of the parser's format.
	ErrForeign = errors.New("it is not in the expected format")
	// ErrUnfinished means that a stream closed without saying that the reply was whole.
	ErrUnfinished = errors.New("the stream ended before the reply was complete")
)

// ReadReply is Wire.Decode for any format. Only the completion marker makes a reply complete.
// Some servers stream or not whatever they were asked, so the body decides how it is read.
func ReadReply(request Request, response port.HTTPResponse, now time.Time, stream func(Piece), framing Framing, parser Parser) transcript.Reply {
	answer := answer{connection: request.Connection, model: request.Model, request: &request, status: response.Status, header: response.Header, now: now}
	if !succeeded(response) {
		return failed(answer.refusal(readError(response.Body)))
	}
	draft := newDraft(request, stream)
	body := bufio.NewReader(response.Body)
	streamed, err := framing.opens(body)
	if err != nil {
		return answer.unfinished(draft, err)
	}
	if streamed {
		return answer.readStream(body, framing, parser, draft)
	}
	if whole, _ := unframed.opens(body); !whole {
		return failed(answer.notReply(readError(body)))
	}
	payload, err := unframed.next(body)
	if err == nil {
		err = cmp.Or(parser.TakeWhole(payload, draft), draft.check())
	}
	switch {
	case errors.Is(err, ErrForeign):
		return failed(answer.notReply(payload))
	case err != nil:
		return answer.unfinished(draft, err)
	}
	return draft.complete()
}

func (a answer) readStream(body *bufio.Reader, framing Framing, parser Parser, draft *Draft) transcript.Reply {
	for count := 0; ; count++ {
		payload, err := framing.next(body)
		done := false
		if closer, closes := parser.(Closer); closes && errors.Is(err, io.EOF) {
			done, err = true, closer.Close(draft)
		} else if err == nil {
			done, err = parser.Take(payload, draft)
		}
		switch err = cmp.Or(err, draft.check()); {
		case count == 0 && errors.Is(err, ErrForeign):
			return failed(a.notReply(payload))
		case errors.Is(err, ErrForeign):
		case err != nil:
			return a.unfinished(draft, err)
		case done:
			return draft.complete()
		}
	}
}

// Unmarshal decodes JSON from a server, which may nest without end.
func Unmarshal(data []byte, target any) error {
	if err := strictjson.CheckDepth(data); err != nil {
		return err
	}
	if err := json.Unmarshal(data, target); err != nil {
		return fmt.Errorf("a part of it could not be read: %w", err)
	}
	return nil
}

// unfinished explains a stream that err ended.
func (a answer) unfinished(draft *Draft, err error) transcript.Reply {
	reply := transcript.Reply{Outcome: transcript.OutcomeError, Blocks: draft.prose(), Usage: draft.Usage}
	said, isServers := errors.AsType[*ServerError](err)
	stall, stalled := errors.AsType[*StallError](err)
	switch {
	case stalled:
		reply.Outcome, reply.Failure = transcript.OutcomeUnknown, stall.failure(a.origin())
	case isServers:
		reply.Failure = a.inStream(*said, draft.started)
	case errors.Is(err, errTooLong), errors.Is(err, errTooManyCalls):
		reply.Blocks = nil
		reply.Failure = failuref(transcript.FailureRejected, "The reply from %s was dropped: %v. Ask for less at a time, or choose another model.", a.origin(), err)
	default:
		if errors.Is(err, io.EOF) {
			err = ErrUnfinished
		}
		reply.Outcome = transcript.OutcomeUnknown
		reply.Failure = failuref(transcript.FailureUnreachable, "The reply from %s broke off: %s. None of its tool calls ran. Retry to send the request again.", a.origin(), cause(err))
	}
	return reply
}

func succeeded(response port.HTTPResponse) bool { return response.Status/100 == 2 }

func failed(failure *transcript.Failure) transcript.Reply {
	return transcript.Reply{Outcome: transcript.OutcomeError, Failure: failure}
}

// readError keeps whatever arrived: the status has already said that the request failed.
func readError(body io.Reader) []byte {
	data, _ := io.ReadAll(io.LimitReader(body, 64<<10))
	return data
}
