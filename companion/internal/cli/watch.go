package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bobbin/companion/internal/reach"
	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// watcher shows a thread's steps as they happen. Events only make it prompt: what it misses, it reads from the thread.
type watcher struct {
	*session
	ref    api.ThreadRef
	thread api.Thread
	steps  steps
	// last is the id of the newest message that was shown.
	last  int64
	reply string
	usage transcript.Usage

	// tasks holds those that were shown, with their ends. held is the first that needs the user.
	tasks map[string]api.TaskEnd
	held  string

	// streamed is what was shown of the reply of attempt, in so many deltas.
	attempt  string
	deltas   int64
	streamed strings.Builder
	// notice is the last one about a wait, a summary or a problem.
	notice string
	// progress is the last line that told how far the turn is.
	progress string
}

// watchAfter shows what follows a message.
func (s *session) watchAfter(thread string, message int64) *watcher {
	return &watcher{session: s, ref: api.ThreadRef{Thread: thread}, steps: steps{to: s.notes}, last: message, tasks: map[string]api.TaskEnd{}}
}

func (s *session) watch(thread string) (*watcher, error) {
	w := s.watchAfter(thread, 0)
	page, err := call(s, api.MessagesList, api.MessagesParams{Thread: thread})
	for _, message := range page.Messages {
		w.last = message.ID
		w.steps.expect(message)
	}
	return w, err
}

// follow acts, and shows the thread until it is over or needs the user, as may a task of its. An interrupt stops the turn.
func (w *watcher) follow(act action) error {
	ctx, leave := context.WithCancel(w.ctx)
	defer leave()
	feed, err := w.engine.Follow(ctx, w.ref.Thread)
	if err != nil {
		return err
	}
	thread, err := act()
	if err == nil && thread.ID != w.ref.Thread {
		thread, err = call(w.session, api.ThreadsGet, w.ref)
	}
	if err != nil {
		return err
	}
	if w.thread, w.held = thread, ""; len(thread.Tasks) > 0 {
		err = w.readTasks()
	}
	if activity := thread.Activity; activity != nil && activity.Deltas > 0 {
		w.showDelta(api.Delta{Attempt: activity.Attempt, Text: activity.Text})
		w.deltas = activity.Deltas
	}
	for err == nil && w.goesOn() {
		var events []api.Event
		if events, err = feed.Next(ctx); err == nil {
			err = w.take(events)
		}
	}
	if w.ctx.Err() != nil {
		return w.stop()
	} else if err != nil {
		return err
	}
	err = w.catchUp()
	w.showProgress(w.thread.Progress)
	return err
}

func (w *watcher) stop() (err error) {
	if w.thread, err = api.TurnStop.Call(context.WithoutCancel(w.ctx), w.engine, w.ref); err != nil {
		return fmt.Errorf("the turn could not be stopped: %w", err)
	}
	return api.Errorf(api.Unavailable, "Stopped. To go on: `bobbin continue %s`", w.ref.Thread)
}

func (w *watcher) take(events []api.Event) (err error) {
	for _, event := range events {
		if api.IsBelow(event.Thread, w.ref.Thread) {
			if err := w.takeFromTask(event); err != nil {
				return err
			}
			continue
		}
		if w.json && event.Message == nil {
			_ = w.print(event)
		}
		switch {
		case event.Delta != nil:
			w.showDelta(*event.Delta)
		case event.Message != nil:
			w.showMessage(*event.Message)
		case event.Type == api.EventOutput:
			w.showOutput(event.Source)
		case event.Type == reach.Missed:
			if err = cmp.Or(w.catchUp(), w.readTasks()); err == nil {
				w.thread, err = call(w.session, api.ThreadsGet, w.ref)
			}
		case event.Type == api.EventDeleted, event.State != nil && event.State.Status != api.StatusRunning:
			// The event may be older than the action.
			w.thread, err = call(w.session, api.ThreadsGet, w.ref)
		case event.State != nil:
			w.showActivity(*event.State)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) catchUp() error {
	messages, err := w.messagesAfter(w.ref.Thread, w.last)
	for _, message := range messages {
		w.showMessage(message)
	}
	return err
}

func (s *session) messagesAfter(thread string, after int64) (messages []transcript.Message, _ error) {
	for params := (api.MessagesParams{Thread: thread}); ; {
		page, err := call(s, api.MessagesList, params)
		if err != nil {
			return nil, err
		}
		for _, message := range slices.Backward(page.Messages) {
			if params.Before = message.ID; message.ID > after {
				messages = append(messages, message)
			}
		}
		if !page.More || params.Before <= after {
			slices.Reverse(messages)
			return messages, nil
		}
	}
}

func (w *watcher) showDelta(delta api.Delta) {
	if delta.Attempt != w.attempt {
		w.attempt, w.deltas = delta.Attempt, 0
		w.streamed.Reset()
		w.endLines()
	}
	if delta.Index != w.deltas || w.json {
		return
	}
	if w.deltas++; delta.Reasoning != "" && delta.Index == 0 {
		w.note(terminal.Dim, "Thinking…")
	}
	w.streamed.WriteString(delta.Text)
	w.out.Print(terminal.Plain, delta.Text)
}

func (w *watcher) showMessage(message transcript.Message) {
	if message.ID <= w.last {
		return
	}
	w.last = message.ID
	w.count(message.Usage)
	if message.Role == transcript.RoleAssistant {
		w.reply = message.Text()
	}
	switch {
	case w.json:
		_ = w.print(map[string]any{"type": api.EventMessage, "thread": w.ref.Thread, "message": message})
	case message.Role == transcript.RoleAssistant:
		rest, begun := strings.CutPrefix(w.reply, w.streamed.String())
		if begun || !slices.Equal(strings.Fields(w.reply), strings.Fields(w.streamed.String())) {
			if !begun {
				w.out.EndLine()
			}
			w.out.Print(terminal.Plain, rest)
		}
		w.streamed.Reset()
		w.out.EndLine()
		w.steps.expect(message)
	case message.Role == transcript.RoleTool:
		w.showScript(message.Blocks[0].Result.Call)
		w.steps.finish(message)
	case message.Pack != nil && message.Pack.Kind == transcript.PackLoaded:
		w.note(terminal.Dim, "Loaded the pack %s.", message.Pack.Name)
	case message.Pack != nil:
		w.note(terminal.Dim, "%s", message.Text())
	}
}

func (w *watcher) showActivity(thread api.Thread) {
	w.showProgress(thread.Progress)
	notice := ""
	switch activity := thread.Activity; {
	case thread.Problem != nil:
		notice = thread.Problem.Message
	case activity == nil:
	case activity.Kind == api.ActivityTool:
		w.showScript(activity.Call)
		if w.steps.source != activity.Attempt {
			w.steps.source, w.steps.read = activity.Attempt, 0
		}
	case activity.Kind == api.ActivitySummary:
		notice = "Summarising the older messages…"
	case activity.Kind == api.ActivityWait:
		notice = fmt.Sprintf("Waiting (%d): %s", activity.Wait, activity.Reason)
	}
	if notice != "" && notice != w.notice {
		w.note(terminal.Dim, "%s", notice)
	}
	w.notice = notice
}

// showScript begins a step, and if that is a script, shows its new calls.
func (w *watcher) showScript(id string) {
	if w.steps.begin(id); w.steps.script == "" || w.json {
		return
	}
	// The step's result stands without them.
	list, _ := call(w.session, api.CodeCalls, api.ScriptCallsParams{Thread: w.ref.Thread, Message: w.steps.reply, Call: w.steps.script, After: w.steps.inner})
	w.steps.showInner(list.Calls)
}

func (w *watcher) showOutput(source string) {
	if source != w.steps.source || w.json {
		return
	}
	// The command may have ended, and its result then has the output.
	if output, err := call(w.session, api.OutputRead, api.OutputParams{Thread: w.ref.Thread, Source: source, Offset: w.steps.read}); err == nil {
		w.steps.output(output)
	}
}

func (w *watcher) showProgress(progress *transcript.Progress) {
	if progress == nil {
		return
	}
	line := progress.Text
	if progress.Percent != nil {
		line = fmt.Sprintf("[%d%%] %s", *progress.Percent, line)
	}
	if line != w.progress {
		w.progress = line
		w.note(terminal.Dim, "%s", line)
	}
}
