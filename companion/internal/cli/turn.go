package cli

import (
	"cmp"
	"context"
	"errors"

	"bobbin/companion/internal/terminal"
	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// An action sets a thread going.
type action func() (api.Thread, error)

func acting[P any](s *session, method api.Method[P, api.Thread], params P) action {
	// If an interrupt cut the call short, the stop that follows could overtake it.
	return func() (api.Thread, error) { return method.Call(context.WithoutCancel(s.ctx), s.engine, params) }
}

func (s *session) answering(thread api.Thread, allow bool, values ...transcript.FieldValue) action {
	return acting(s, api.TurnAnswer, api.AnswerParams{Thread: thread.ID, Question: thread.Question.ID, Allow: allow, Values: values})
}

func (s *session) resuming(thread api.Thread, retry bool) action {
	params := api.ResumeParams{Thread: thread.ID}
	if thread.Unknown != nil {
		params.Attempt = thread.Unknown.Attempt
	}
	if retry {
		return acting(s, api.TurnRetry, params)
	}
	return acting(s, api.TurnContinue, params)
}

// outcome is the last line that run and continue print with --json.
type outcome struct {
	Type   string     `json:"type"`
	Thread api.Thread `json:"thread"`
	Reply  string     `json:"reply"`
	review
}

// work follows a turn to its end, with its tasks and their questions, and then offers its changes.
// An action on a task is followed from the user's own thread above it.
func (s *session) work(thread api.Thread, first action, applying consent) error {
	w, err := s.watch(api.RootOf(thread.ID))
	if err != nil {
		return err
	}
	return w.conclude(w.finish(first), applying)
}

func (w *watcher) finish(first action) (err error) {
	for next := first; next != nil && err == nil; {
		if err = w.follow(next); err == nil {
			next, err = w.askNext()
		}
	}
	return err
}

// conclude offers the changes of a turn that has not ended in err, and prints its outcome.
func (w *watcher) conclude(err error, applying consent) error {
	s := w.session
	if w.thread.ID == "" {
		return err
	}
	result := outcome{Type: "result", Thread: w.thread, Reply: w.reply}
	if w.usage.Input > 0 {
		s.note(terminal.Dim, "%s", w.spent())
	}
	s.warnOfJobs(w.thread.ID)
	s.warnOfTasks(w.thread)
	if err == nil && w.thread.Folder.Folder != "" {
		result.review, err = s.review(w.thread, applying)
	}
	return cmp.Or(s.print(result), err)
}

func (s *session) warnOfJobs(thread string) {
	list, _ := call(s, api.JobsList, api.ThreadRef{Thread: thread}) // The turn's outcome stands without this.
	for _, job := range list.Jobs {
		if job.Status == api.JobRunning && !s.engine.Lasts() {
			s.note(terminal.Plain, "The job `%s` ends with this command, and its changes are lost. Under `bobbin serve` it would go on.", terminal.Line(job.Command, 60))
		}
	}
}

// nextAction is nil for a turn that has finished.
func (s *session) nextAction(thread api.Thread) (action, error) {
	switch thread.Status {
	case api.StatusIdle:
		return nil, nil
	case api.StatusWaiting:
		if thread.Question.WantsAnswer() {
			return s.askUser(thread)
		}
		s.note(terminal.Bold, "%s", thread.Question.Text)
		if detail := thread.Question.Detail; detail != "" {
			s.note(terminal.Plain, "%s", indented(detail))
		}
		allow, err := s.user.Confirm(s.ctx, "Allow?")
		return s.answering(thread, allow), unanswered(err, "The thread waits for an answer. Give it with `bobbin continue %s --allow`, or --deny.", thread.ID)
	case api.StatusInterrupted:
		s.note(terminal.Bold, "The outcome of a step is unknown. %s", thread.Reason)
		if thread.Unknown != nil && thread.Unknown.NoRetry {
			_, err := s.user.Choose(s.ctx, "A script is never repeated. Go on without it?", "skip")
			return s.resuming(thread, false), unanswered(err, "The thread is interrupted. Go on with `bobbin continue %s --skip`.", thread.ID)
		}
		way, err := s.user.Choose(s.ctx, "Repeat it, or go on without repeating it?", "retry", "skip")
		return s.resuming(thread, way == "retry"), unanswered(err, "The thread is interrupted. Go on with `bobbin continue %s --retry`, or --skip.", thread.ID)
	}
	return nil, exitf(exitUnfinished, api.Unavailable, "%s Nothing more was applied. To go on: `bobbin continue %s`",
		cmp.Or(thread.Reason, "The thread is "+string(thread.Status)+"."), thread.ID)
}

// unanswered says how to answer later, if err means that the user did not now.
func unanswered(err error, format string, args ...any) error {
	if errors.Is(err, terminal.ErrNobody) || errors.Is(err, context.Canceled) {
		return exitf(exitNeedsAnswer, api.Conflict, format, args...)
	}
	return err
}
