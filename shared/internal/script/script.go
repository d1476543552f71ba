// Package script runs the JavaScript of a code call. A script has no authority: it can only compute, and ask for calls.
package script

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/modules"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/strictjson"
	"bobbin/shared/transcript"
)

//go:embed prelude.js
var prelude string

// mostTimers bounds those that are set at one time.
const mostTimers = 1024

// Script is what to run, and on what.
type Script struct {
	Modules port.Modules
	Clock   port.Clock
	Source  string
	// Time is how long it may compute. Calls and timers do not count.
	Time time.Duration
	// Call makes one call. They come one at a time, in the order in which the script asked. An error ends the script.
	Call func(name, arguments string) (transcript.Report, error)
}

// message is a line from the prelude.
type message struct {
	ID    int64           `json:"id"`
	Call  *string         `json:"call"`
	Args  json.RawMessage `json:"args"`
	Timer *int64          `json:"timer"`
	Clear bool            `json:"clear"`
	Log   *string         `json:"log"`

	Returned *string `json:"returned"`
	Failed   *string `json:"failed"`
	Line     int     `json:"line"`
	FromCall bool    `json:"fromCall"`
	Stuck    bool    `json:"stuck"`
}

type timer struct {
	id  int64
	due time.Time
}

type run struct {
	Script
	process *modules.Process
	output  strings.Builder
	calls   []message
	// asked counts all calls, and queued the bytes of those that wait.
	asked, queued int
	// timers is in the order in which they are due.
	timers []timer
	slept  time.Duration
	over   bool
}

// Run returns what the script logged and then returned, and why it failed, if it did.
// As in Node, calls and timers that it does not await are still seen through.
func (s Script) Run(ctx context.Context) (output string, err error) {
	limits := modules.Limits{Time: s.Time, Memory: api.MaxScriptMemoryBytes, Output: api.MaxStepBytes}
	process, err := modules.Start(ctx, s.Modules, s.Clock, modules.Program{Script: "{ const begin = " + prelude + "begin() }"}, limits)
	if err != nil {
		return "", err
	}
	defer process.Close()
	r := &run{Script: s, process: process}
	for err = r.tell(ctx, "start", 0, s.Source); err == nil && !r.over; {
		err = r.step(ctx)
	}
	return strings.TrimSuffix(r.output.String(), "\n"), err
}

func (r *run) step(ctx context.Context) error {
	switch {
	case len(r.timers) > 0 && (len(r.calls) == 0 || !r.timers[0].due.After(r.Clock.Now())):
		next := r.timers[0]
		r.timers = r.timers[1:]
		if err := r.sleep(ctx, next.due.Sub(r.Clock.Now())); err != nil {
			return err
		}
		return r.tell(ctx, "timer", next.id, "")
	case len(r.calls) > 0:
		next := r.calls[0]
		r.calls, r.queued = slices.Delete(r.calls, 0, 1), r.queued-len(next.Args)
		report, err := r.Call(*next.Call, string(next.Args))
		if err != nil {
			return err
		}
		return r.tell(ctx, string(report.Outcome), next.ID, report.Text)
	}
	if err := r.tell(ctx, "end", 0, ""); err != nil || r.over {
		return err
	}
	return errGarbled
}

func (r *run) sleep(ctx context.Context, pause time.Duration) error {
	if pause <= 0 {
		return nil
	}
	if r.slept += pause; r.slept > api.MaxScriptSeconds*time.Second {
		return api.Errorf(api.Limit, "its timers would wait for more than %d s in all", api.MaxScriptSeconds)
	}
	port.Pause(ctx, r.Clock, pause, nil)
	return ctx.Err()
}

var errGarbled = api.Errorf(api.Invalid, "it changed built-in objects that its calls depend on, or nested a value too deeply")

// tell runs the script until it waits again.
func (r *run) tell(ctx context.Context, kind string, id int64, text string) error {
	output, failure := r.process.Run(ctx, fmt.Appendf(nil, "%s %d\n%s", kind, id, text))
	for line := range bytes.Lines(output) {
		var m message
		if strictjson.CheckDepth(line) != nil || json.Unmarshal(line, &m) != nil {
			if failure != nil {
				break
			}
			return errGarbled
		}
		if err := r.hear(m); err != nil {
			return err
		}
	}
	return failure
}

func (r *run) hear(m message) error {
	switch {
	case m.Log != nil:
		return r.print(*m.Log)
	case m.Call != nil:
		if r.asked, r.queued = r.asked+1, r.queued+len(m.Args); r.asked > api.MaxScriptCalls {
			return api.Errorf(api.Limit, "it asked for more than its limit of %d calls", api.MaxScriptCalls)
		} else if r.queued > api.MaxStepBytes {
			return api.Errorf(api.Limit, "the calls that it has not awaited hold more than %d MiB", api.MaxStepBytes>>20)
		}
		r.calls = append(r.calls, m)
	case m.Timer != nil:
		if len(r.timers) >= mostTimers {
			return api.Errorf(api.Limit, "it set more than %d timers at once", mostTimers)
		}
		due, at := r.Clock.Now().Add(time.Duration(*m.Timer)*time.Millisecond), len(r.timers)
		for at > 0 && r.timers[at-1].due.After(due) {
			at--
		}
		r.timers = slices.Insert(r.timers, at, timer{m.ID, due})
	case m.Clear:
		r.timers = slices.DeleteFunc(r.timers, func(t timer) bool { return t.id == m.ID })
	case m.Returned != nil:
		if r.over = true; *m.Returned != "" {
			return r.print(*m.Returned)
		}
	case m.Failed != nil:
		return r.explain(m)
	case m.Stuck:
		return api.Errorf(api.Invalid, "it waits for a promise that nothing will settle")
	}
	return nil
}

func (r *run) print(text string) error {
	if r.output.Len()+len(text) >= api.MaxOutputBytes {
		return api.Errorf(api.Limit, "it logged or returned more than %d MiB; write that to a file", api.MaxOutputBytes>>20)
	}
	r.output.WriteString(text)
	r.output.WriteByte('\n')
	return nil
}

func (r *run) explain(m message) error {
	const shownBytes = 2000
	err := r.process.Explain(*m.Failed)
	if m.FromCall {
		// A call's own words say nothing of the script's limits.
		err = api.Errorf(api.Invalid, "a call threw %s", transcript.Clip(strings.TrimPrefix(*m.Failed, "Error: "), shownBytes))
	}
	if m.Line > 0 {
		return fmt.Errorf("at line %d, %w", m.Line, err)
	}
	return err
}
