package enginetest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/transcript"
)

// replyFormat writes the parts of a stream in one wire format.
type replyFormat interface {
	contentType() string
	prose(reasoning, text string) string
	call(index int, call transcript.Call) string
	failure(message string) string
	finish(reply Reply, input, output int) string
}

// streamReply streams the answer to the Model's request of that number.
func streamReply(ctx context.Context, request Request, reply Reply, number int) port.HTTPResponse {
	var format replyFormat = chatFormat{}
	if request.Kind == api.KindOllama {
		format = ollamaFormat{}
	}
	body := &replyBody{pause: reply.Pause, end: io.EOF, parts: []string{format.prose(reply.Reasoning, "")}}
	body.ctx, body.cancel = context.WithCancel(ctx)
	for _, piece := range reply.Text {
		body.parts = append(body.parts, format.prose("", piece))
	}
	body.beforePause = len(body.parts)
	output := countTokens(append(slices.Clip(reply.Text), reply.Reasoning)...)
	for at, call := range reply.Calls {
		call.ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", number, at))
		body.parts = append(body.parts, format.call(at, call))
		output += countTokens(call.Name, call.Arguments)
	}
	switch {
	case reply.Break:
		body.end = io.ErrUnexpectedEOF
	case reply.Error != "":
		body.parts = append(body.parts, format.failure(reply.Error))
	default:
		body.parts = append(body.parts, format.finish(reply, request.Tokens, output))
	}
	return port.HTTPResponse{Status: 200, Header: map[string]string{"content-type": format.contentType()}, Body: body}
}

// replyBody gives at most one part to each Read.
type replyBody struct {
	ctx         context.Context
	cancel      context.CancelFunc
	parts       []string
	pause       *Gate
	beforePause int
	end         error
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
	return count, nil
}

func (b *replyBody) Close() error {
	b.cancel()
	return nil
}

type chatFormat struct{}

func (chatFormat) contentType() string { return "text/event-stream" }

func (chatFormat) event(data object) string { return "data: " + toJSON(data) + "\n\n" }

func (f chatFormat) chunk(delta object, finish any) string {
	return f.event(object{"object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
}

func (f chatFormat) prose(reasoning, text string) string {
	return f.chunk(object{"role": "assistant", "content": text, "reasoning_content": reasoning}, nil)
}

// call sends the arguments in two fragments.
func (f chatFormat) call(index int, call transcript.Call) string {
	arguments := []rune(call.Arguments)
	half := len(arguments) / 2
	first := object{"index": index, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": string(arguments[:half])}}
	second := object{"index": index, "function": object{"arguments": string(arguments[half:])}}
	return f.chunk(object{"tool_calls": []object{first}}, nil) + f.chunk(object{"tool_calls": []object{second}}, nil)
}

func (f chatFormat) failure(message string) string {
	return f.event(modelRefusal{message: message}.body(api.KindChat))
}

func (f chatFormat) finish(reply Reply, input, output int) string {
	reason := "stop"
	if reply.Clipped {
		reason = "length"
	} else if len(reply.Calls) > 0 {
		reason = "tool_calls"
	}
	usage := object{"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output}
	return f.chunk(object{}, reason) + f.event(object{"choices": []object{}, "usage": usage}) + "data: [DONE]\n\n"
}

type ollamaFormat struct{}

func (ollamaFormat) contentType() string { return "application/x-ndjson" }

func (ollamaFormat) prose(reasoning, text string) string {
	return toJSON(object{"message": object{"role": "assistant", "content": text, "thinking": reasoning}, "done": false}) + "\n"
}

// call sends malformed arguments as a string, since the format has no place for broken JSON.
func (ollamaFormat) call(index int, call transcript.Call) string {
	var arguments any = call.Arguments
	if json.Valid([]byte(call.Arguments)) {
		arguments = json.RawMessage(call.Arguments)
	}
	calls := []object{{"id": call.ID, "function": object{"index": index, "name": call.Name, "arguments": arguments}}}
	return toJSON(object{"message": object{"role": "assistant", "content": "", "tool_calls": calls}, "done": false}) + "\n"
}

func (ollamaFormat) failure(message string) string { return toJSON(object{"error": message}) + "\n" }

func (ollamaFormat) finish(reply Reply, input, output int) string {
	reason := "stop"
	if reply.Clipped {
		reason = "length"
	}
	return toJSON(object{"message": object{"role": "assistant", "content": ""}, "done": true, "done_reason": reason, "prompt_eval_count": input, "eval_count": output}) + "\n"
}
