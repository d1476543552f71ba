package simtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bobbin/shared/engine"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/internal/store"
	"bobbin/shared/transcript"
)

// effect is a model request or a step of a tool that has reached the world, and waits for its answer.
type effect struct {
	model.Effect
	thread, attempt string
	summary         bool
	// prompt is a request's newest message from the user.
	prompt string
	// resumable is false for the one step of a tool that has no others.
	resumable bool
	ctx       context.Context
	answer    chan answer
	// outcome is how it was answered, if it was.
	outcome string
}

// answer ends an effect: result is what the model is told, and one of the others what the engine is.
type answer struct {
	result model.Result
	reply  enginetest.Reply
	report transcript.Report
	err    error
}

// world is the engine's HTTP and App ports. It outlives every crash, and so remembers what was done.
type world struct {
	disk *crashdisk.Disk
	// trusting leaves a missing attempt for the model to notice by its consequences.
	trusting bool

	mu sync.Mutex
	// threads gives the thread that uses each model name.
	threads map[string]string
	// arrived holds the effects that the simulator has yet to see.
	arrived []*effect
	count   int
	// attempts holds the name of every attempt that has had its effect.
	attempts map[string]bool
	// newest is each thread's highest epoch that the executor knows of, and unfenced
	// marks the threads for which it may still be doing the work of an engine that has died.
	newest   map[string]int64
	unfenced map[string]bool
	broken   error
}

var errDead = errors.New("the machine has crashed")

// Do implements engine.HTTP.
func (w *world) Do(ctx context.Context, request engine.HTTPRequest) (engine.HTTPResponse, error) {
	server := enginetest.NewModel(func(asked enginetest.Request) enginetest.Reply {
		e := &effect{ctx: ctx, summary: len(asked.Tools) == 0, prompt: asked.Prompt()}
		if e.Shortened = true; !e.summary {
			e.History, e.Shortened = history(asked.Messages)
		}
		w.mu.Lock()
		e.thread = w.threads[asked.Model]
		w.mu.Unlock()
		answer := w.perform(e)
		if answer.err != nil {
			return enginetest.Reply{Break: true}
		}
		return answer.reply
	})
	response, err := server.Do(ctx, request)
	if requests := server.Requests(); len(requests) != 1 || requests[0].Refused != "" {
		w.violate(fmt.Errorf("a provider would refuse the request to %s: %+v", request.URL, requests))
	}
	return response, err
}

// Every text of the simulator has a unique word, whose letter tells the user's from the model's.
var word = regexp.MustCompile(`\b[ua]\d+\b|\[From Bobbin, not the user\]`)

func history(messages []enginetest.Message) (line []model.Entry, shortened bool) {
	for _, message := range messages {
		switch {
		case strings.Contains(message.Text, "</summary>"):
			shortened = true
		case message.Role == transcript.RoleTool:
			outcome, _, _ := strings.Cut(message.Text, ":")
			if !slices.Contains([]string{model.Error, model.Denied, model.Stopped, model.Unknown}, outcome) {
				outcome = model.OK
			}
			line = append(line, model.Entry{Role: model.Tool, Outcome: outcome})
		case strings.HasPrefix(word.FindString(message.Text), "["):
			line = append(line, model.Entry{Role: model.Note})
		default:
			line = append(line, model.Entry{Role: string(message.Role), Text: word.FindString(message.Text)})
		}
	}
	return line, shortened
}

// Tools implements engine.App.
func (*world) Tools() []string { return []string{"page_open", "page_act"} }

// Call implements engine.App.
func (w *world) Call(ctx context.Context, call engine.AppCall) (transcript.Report, error) {
	var args struct {
		URL  string
		Step struct{ Text string }
	}
	e := &effect{ctx: ctx, thread: call.Thread, attempt: call.Attempt, resumable: call.Name == "page_act"}
	e.Approved = call.Approval != ""
	err := json.Unmarshal(call.Args, &args)
	if e.Call = strings.TrimPrefix(args.URL, pageOrigin); err == nil && e.resumable {
		_, err = fmt.Sscan(args.Step.Text, &e.Call, &e.Step)
	}
	w.mu.Lock()
	if newest := w.newest[call.Thread]; call.Epoch < newest || w.unfenced[call.Thread] {
		err = fmt.Errorf("attempt %s ran while work of epoch %d was not fenced off", call.Attempt, newest)
	}
	w.newest[call.Thread] = call.Epoch
	w.mu.Unlock()
	w.violate(err)
	answer := w.perform(e)
	return answer.report, answer.err
}

// Fence implements engine.App.
func (w *world) Fence(_ context.Context, thread string, epoch int64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if epoch > w.newest[thread] {
		w.newest[thread], w.unfenced[thread] = epoch, false
	}
	return nil
}

func (w *world) engineDied() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for thread := range w.newest {
		w.unfenced[thread] = true
	}
}

// perform waits for the simulator, which also answers an effect that has been cancelled.
func (w *world) perform(e *effect) answer {
	w.mu.Lock()
	if w.disk.Active() == crashdisk.Crash {
		w.mu.Unlock()
		return answer{err: errDead}
	}
	w.count++
	e.ID, e.answer = w.count, make(chan answer, 1)
	if err := w.claimAttempt(e); !w.trusting && w.broken == nil {
		w.broken = err
	}
	w.arrived = append(w.arrived, e)
	w.mu.Unlock()
	return <-e.answer
}

// claimAttempt opens what a loss of power would leave of the thread, and finds an unused attempt there.
func (w *world) claimAttempt(e *effect) error {
	var open []store.Attempt
	flushed, err := store.Open(w.disk.Flushed(store.FileName(e.thread)), e.thread)
	if err == nil {
		open, err = flushed.OpenAttempts()
		err = errors.Join(err, flushed.Close())
	}
	if e.attempt == "" && len(open) > 0 {
		e.attempt = open[0].Name // A request does not carry its attempt.
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", noAttempt, err)
	case !slices.ContainsFunc(open, func(a store.Attempt) bool { return a.Name == e.attempt }):
		return fmt.Errorf("%s: the disk has %+v", noAttempt, open)
	case w.attempts[e.attempt]:
		return fmt.Errorf("%s: %s has had its effect already", noAttempt, e.attempt)
	}
	w.attempts[e.attempt] = true
	return nil
}

const noAttempt = "an effect ran without a durable attempt of its own"

func (w *world) violate(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken == nil {
		w.broken = err
	}
}

// take returns the effects that have arrived since it was last called, and the first broken rule.
func (w *world) take() (arrived []*effect, broken error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	arrived, w.arrived = w.arrived, nil
	return arrived, w.broken
}

func (w *world) route(modelName, thread string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.threads[modelName] = thread
}
