package store

import (
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

func (r *restorer) addIntent(intent IntentRecord) error {
	if !validID(intent.ID) || intent.ID <= r.At.LastIntent || intent.Body.Reply > maxID {
		return broken("intent %d is out of order", intent.ID)
	}
	r.At.LastIntent, r.lastCalled = intent.ID, max(r.lastCalled, intent.Body.Reply)
	intent.Body.Approval = ""
	return r.db.Exec("INSERT INTO intents VALUES (?, ?, ?)", intent.ID, intent.Revision, asJSON(intent.Body))
}

func (r *restorer) intent(id int64) (Intent, error) {
	intent, found, err := r.readIntent(id)
	if err == nil && !found {
		err = broken("intent %d is missing", id)
	}
	return intent, err
}

var outcomes = []transcript.Outcome{
	transcript.OutcomeOK, transcript.OutcomeError, transcript.OutcomeDenied, transcript.OutcomeStopped,
	transcript.OutcomeUnknown, transcript.OutcomeQuestion, transcript.OutcomeUnsent,
}

func (r *restorer) addAttempt(a AttemptRecord) error {
	if !validID(a.ID) || a.ID <= r.At.LastAttempt || len(a.Name) > api.MaxNameBytes {
		return broken("attempt %d is out of order, or its name is too long", a.ID)
	}
	if err := r.checkPlace(a.Attempt); err != nil {
		return err
	}
	if a.Outcome == "" {
		a = AttemptRecord{Attempt: a.Attempt, Outcome: transcript.OutcomeUnknown, Settled: r.Now}
		if a.Parent == 0 && a.Job == nil && a.Intent == r.head.Intent && !r.mending {
			r.cutOff = a.Attempt
		}
	}
	if err := checkReceipt(a); err != nil {
		return err
	}
	if report := a.Receipt.Report; report != nil {
		report.Question = nil
	}
	if err := r.insertAttempt(a.Attempt); err != nil {
		return err
	}
	return r.db.Exec("INSERT INTO receipts VALUES (?, ?, ?, ?, ?)", a.ID, string(a.Outcome), a.Settled, orNull(a.Adopted), asJSON(a.Receipt))
}

func checkReceipt(a AttemptRecord) error {
	// A step that is done is answered with its report, in place of being run.
	report, doneStep := a.Receipt.Report, a.Parent != 0 && a.Call == nil && a.Outcome == transcript.OutcomeOK
	if !slices.Contains(outcomes, a.Outcome) || (doneStep && (report == nil || report.Outcome != a.Outcome)) {
		return broken("the receipt of attempt %d does not fit its outcome, %.40q", a.ID, a.Outcome)
	}
	if ending := a.Receipt.Ending; ending != nil && ending.Status == api.JobRunning {
		return broken("the receipt of attempt %d says that it is running", a.ID)
	}
	if report != nil && slices.ContainsFunc(report.Images, func(image transcript.Image) bool { return !fitsImage(image) }) {
		return broken("the receipt of attempt %d has a malformed image", a.ID)
	}
	return nil
}

// checkPlace keeps a step from passing for one of another call, which would then be skipped.
func (r *restorer) checkPlace(a Attempt) error {
	intent, err := r.intent(a.Intent)
	if err != nil || (a.Parent == 0 && a.Step == "" && a.Call == nil) {
		return err
	}
	if a.Call != nil {
		hasScript, err := r.db.Get("SELECT 1 FROM attempts WHERE id = ?", []any{a.Parent})
		if err == nil && (!hasScript || a.Job != nil || a.Step != innerStep(intent)) {
			err = broken("attempt %d is not a call of the script that it names", a.ID)
		}
		return err
	}
	hasParent, err := r.db.Get("SELECT 1 FROM attempts WHERE id = ? AND intent = ?", []any{a.Parent, a.Intent})
	if err == nil && (!hasParent || !strings.HasPrefix(a.Step, stepPrefix(intent))) {
		err = broken("attempt %d is not a step of the call that it names", a.ID)
	}
	return err
}

// interrupt holds the thread at the attempt that was under way, as a crash would have.
func (r *restorer) interrupt() error {
	intent, err := r.intent(r.cutOff.Intent)
	if err != nil || intent.Kind == turn.IntentPack {
		return err
	}
	state := r.At.State
	end, err := r.lineEndAt(Revision{State: state})
	if err != nil {
		return err
	}
	state.Status, state.Unknown = turn.Interrupted, &turn.Unknown{Attempt: r.cutOff.Name}
	state.Reason = "The thread was exported while it waited for the model. The provider may have answered, and charged for it."
	if intent.Kind == turn.IntentTool && end.awaitsResult() {
		name := end.calls[end.answered].Name
		state.Reason = "The thread was exported while " + name + " ran, so it may or may not have taken effect."
		state.Unknown.Tool, state.Unknown.Text = name, state.Reason
		if state.StepsDone, err = r.StepsDone(intent); err != nil {
			return err
		}
	}
	if !end.fitsStatus(state) {
		return broken("attempt %d is open, but is not what the head waits for", r.cutOff.ID)
	}
	_, err = r.Apply(turn.Save(r.At.Head, state, r.At.Workspace))
	return err
}
