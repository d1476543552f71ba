package provider

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// Parser knows one format's payloads, and keeps what it needs between them.
type Parser interface {
	// Take adds one payload to the draft. It returns true for the completion marker,
	// ErrForeign for JSON of another format, and a *ServerError for the server's own error.
	Take(payload []byte, draft *Draft) (done bool, err error)
}

var (
	// ErrForeign means that a payload is well-formed, but not of the parser's format.
	ErrForeign = errors.New("it is not in the expected format")
	// ErrUnfinished means that a stream closed without saying that the reply was whole.
	ErrUnfinished = errors.New("the stream ended before the reply was complete")
)

// ReadStream is Wire.Decode for any format. Only the completion marker makes a reply complete.
func ReadStream(request Request, response port.HTTPResponse, now time.Time, stream func(Piece), framing Framing, parser Parser) transcript.Reply {
	answer := answer{connection: request.Connection, model: request.Model, status: response.Status, header: response.Header, now: now}
	if !succeeded(response) {
		return failed(answer.refusal(readError(response.Body)))
	}
	draft := newDraft(request, stream)
	body := bufio.NewReader(response.Body)
	opens, err := framing.opens(body)
	if err != nil {
		return answer.unfinished(draft, err)
	}
	if !opens {
		return failed(answer.notStream(readError(body)))
	}
	for count := 0; ; count++ {
		payload, err := framing.next(body)
		done := false
		if err == nil {
			done, err = parser.Take(payload, draft)
		}
		if err == nil {
			err = draft.check()
		}
		switch {
		case count == 0 && errors.Is(err, ErrForeign):
			return failed(answer.notStream(payload))
		case errors.Is(err, ErrForeign):
		case err != nil:
			return answer.unfinished(draft, err)
		case done:
			return draft.complete()
		}
	}
}

// Unmarshal decodes JSON from a server, which may nest without end.
func Unmarshal(data []byte, target any) error {
	if err := api.CheckDepth(data); err != nil {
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
		reply.Failure = a.inStream(*said, draft.started())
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
