package enginetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// answer is a script's reply, with all that a format needs to write it.
type answer struct {
	Reply
	request Request
	// id is unique among the Model's answers.
	id string
}

// streamParts is a stream in the pieces that a script can pause, break or fail between.
type streamParts struct {
	prose, calls    []string
	finish, failure string
}

func newAnswer(request Request, reply Reply, number int) answer {
	a := answer{Reply: reply, request: request, id: fmt.Sprint(number)}
	a.Calls = slices.Clone(reply.Calls)
	output := countTokens(a.text(), a.Reasoning)
	for at, call := range a.Calls {
		a.Calls[at].ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", number, at))
		output += countTokens(call.Name, call.Arguments)
	}
	if a.Usage == nil {
		a.Usage = &transcript.Usage{Input: int64(request.Tokens), Output: int64(output)}
	}
	return a
}

func (a answer) text() string { return strings.Join(a.Text, "") }

// withUsage adds the usage to fields, unless the script wants none.
func (a answer) withUsage(fields object, name string, usage object) object {
	if !a.NoUsage {
		fields[name] = usage
	}
	return fields
}

// ending is the format's word for how the reply ended.
func (a answer) ending(done, called, clipped string) string {
	switch {
	case a.Clipped:
		return clipped
	case len(a.Calls) > 0:
		return called
	}
	return done
}

func (a answer) response(ctx context.Context) port.HTTPResponse {
	format := wireFormats[a.request.Kind]
	contentType := "text/event-stream"
	var parts streamParts
	if a.request.Streamed {
		parts = format.stream(a)
	} else {
		contentType = "application/json"
		parts = streamParts{finish: toJSON(format.whole(a)), failure: toJSON(format.errorBody(modelRefusal{message: a.Error}))}
	}
	if a.request.Kind == api.KindOllama {
		contentType = "application/x-ndjson"
	}
	return parts.response(ctx, contentType, a.Reply)
}

func (p streamParts) response(ctx context.Context, contentType string, reply Reply) port.HTTPResponse {
	body := &replyBody{pause: reply.Pause, end: io.EOF, parts: slices.Concat(p.prose, p.calls), beforePause: len(p.prose)}
	body.ctx, body.cancel = context.WithCancel(ctx)
	switch {
	case reply.Break:
		body.end = io.ErrUnexpectedEOF
	case reply.Error != "":
		body.parts = append(body.parts, p.failure)
	default:
		body.parts = append(body.parts, p.finish)
	}
	return port.HTTPResponse{Status: 200, Header: map[string]string{"content-type": contentType}, Body: body}
}

// replyBody gives at most one part to each Read.
type replyBody struct {
	ctx         context.Context
	cancel      context.CancelFunc
	parts       []string
	pause       *Gate
	beforePause int
	end         error
	// drained, if set, is called as the last part is read.
	drained func()
}

func (b *replyBody) Read(buffer []byte) (int, error) {
	if b.beforePause == 0 {
		if err := b.pause.wait(b.ctx); err != nil {
			return 0, err
		}
		b.pause = nil
	}
	if len(b.parts) == 0 {
		return 0, b.end
	}
	count := copy(buffer, b.parts[0])
	if b.parts[0] = b.parts[0][count:]; b.parts[0] == "" {
		b.parts = b.parts[1:]
		b.beforePause--
	}
	if len(b.parts) == 0 && b.drained != nil {
		b.drained()
	}
	return count, nil
}

func (b *replyBody) Close() error {
	b.cancel()
	return nil
}

func dataEvent(data object) string { return "data: " + toJSON(data) + "\n\n" }

// namedEvent has its name twice, as Anthropic and Responses send it.
func namedEvent(name string, data object) string {
	data["type"] = name
	return "event: " + name + "\n" + dataEvent(data)
}

// halves cuts arguments into two fragments.
func halves(text string) (string, string) {
	runes := []rune(text)
	return string(runes[:len(runes)/2]), string(runes[len(runes)/2:])
}

// argumentsValue has malformed arguments as a string, for the places that cannot hold broken JSON.
func argumentsValue(call transcript.Call) any {
	if json.Valid([]byte(call.Arguments)) {
		return json.RawMessage(call.Arguments)
	}
	return call.Arguments
}
