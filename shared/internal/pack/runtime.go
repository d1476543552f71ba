package pack

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/modules"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/question"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

// The types of event.
const (
	EventTool    = "tool"
	EventTurnEnd = "turnEnd"
)

// Event is all that a runtime is given. After a question it is given again, with one more answer.
type Event struct {
	Type string          `json:"type"`
	Tool string          `json:"tool,omitempty"`
	Args json.RawMessage `json:"args,omitempty"`
	// Reply is the model's last text, at a turn's end.
	Reply     string            `json:"reply,omitempty"`
	TurnsLeft int               `json:"turnsLeft"`
	State     json.RawMessage   `json:"state"`
	Answers   []json.RawMessage `json:"answers"`
	Now       int64             `json:"now"`
}

// Reply is a runtime's answer, once it has been checked.
type Reply struct {
	Pack   string
	Report transcript.Report
	// State is nil if it stays as it is.
	State json.RawMessage
	// Continue is what the model is told, to take another turn.
	Continue string
}

const (
	maxQuestions     = 16
	maxContinueBytes = 8 << 10
)

var limits = modules.Limits{Time: api.MaxPackSeconds * time.Second, Memory: 128 << 20, Output: 1 << 20}

// Run gives a runtime one event. That has no effect but its reply, so it can be done again.
func (l *Library) Run(ctx context.Context, host port.Modules, clock port.Clock, pack api.Pack, event Event) Reply {
	event.Answers = append([]json.RawMessage{}, event.Answers...)
	var output []byte
	var reply Reply
	input, err := json.Marshal(event)
	var program modules.Program
	if err == nil {
		program, err = l.program(pack)
	}
	if err == nil {
		output, err = modules.Once(ctx, host, clock, program, input, limits)
	}
	if err == nil {
		if reply, err = readReply(pack.Name, event, output); err != nil {
			err = invalid("its reply was refused: %w", err)
		}
	}
	if err != nil {
		reply = Reply{Report: transcript.Reportf(transcript.OutcomeError, "The pack %s failed, and its state is as it was: %s.", pack.Name, strings.TrimSuffix(err.Error(), "."))}
	}
	reply.Pack = pack.Name
	return reply
}

// asProgram adds no line before a script, so that its errors have their own line numbers.
func asProgram(kind api.RuntimeKind, code []byte) modules.Program {
	if kind == api.RuntimeWASI {
		return modules.Program{Wasm: code}
	}
	return modules.Program{Script: "(() => {" + strings.TrimPrefix(string(code), "\uFEFF") +
		"\n;return async (text) => JSON.stringify((await handle(JSON.parse(text))) ?? {})})()"}
}

type written struct {
	Result   json.RawMessage `json:"result,omitempty"`
	Error    string          `json:"error,omitempty"`
	Continue string          `json:"continue,omitempty"`
	State    json.RawMessage `json:"state,omitempty"`
	Ask      *question.Spec  `json:"ask,omitempty"`
	Progress *struct {
		Text    string   `json:"text"`
		Percent *float64 `json:"percent"`
	} `json:"progress,omitempty"`
}

func readReply(pack string, event Event, output []byte) (Reply, error) {
	var w written
	if len(bytes.TrimSpace(output)) == 0 {
		return Reply{}, invalid("it is empty; write a JSON object, if only {}")
	} else if err := strictjson.Decode(bytes.ToValidUTF8(output, []byte("\uFFFD")), &w); err != nil {
		return Reply{}, err
	}
	reply := Reply{Report: transcript.Report{Outcome: transcript.OutcomeOK, Text: "Done."}, Continue: strings.TrimSpace(w.Continue)}
	var state bytes.Buffer
	if json.Compact(&state, w.State) == nil && !bytes.Equal(state.Bytes(), event.State) {
		reply.State = state.Bytes()
	}
	if w.Progress != nil {
		reply.Report.Progress = question.Progress(w.Progress.Text, w.Progress.Percent)
		reply.Report.Progress.Pack = pack
	}
	switch {
	case state.Len() > api.MaxPackStateBytes:
		return reply, invalid("the state has %d bytes, and the limit is %d KiB", state.Len(), api.MaxPackStateBytes>>10)
	case reply.Continue != "" && (event.Type != EventTurnEnd || len(reply.Continue) > maxContinueBytes):
		return reply, invalid("continue is only for the event %s, and has at most %d KiB", EventTurnEnd, maxContinueBytes>>10)
	case w.Ask != nil && reply.State != nil:
		return reply, invalid("a reply that asks cannot change the state, since the event comes again with the answer")
	case w.Ask != nil && len(event.Answers) >= maxQuestions:
		return reply, invalid("it asks more than %d questions for one event", maxQuestions)
	case w.Ask != nil:
		asked, err := w.Ask.Build()
		asked.Pack, reply.Report.Outcome, reply.Report.Question = pack, transcript.OutcomeQuestion, &asked
		return reply, err
	case w.Error != "":
		reply.Report.Outcome, reply.Report.Text = transcript.OutcomeError, w.Error
	case w.Result != nil && json.Unmarshal(w.Result, &reply.Report.Text) != nil:
		reply.Report.Text = string(w.Result)
	}
	return reply, nil
}
