package store

import (
	"fmt"

	"bobbin/shared/api"
	"bobbin/shared/internal/turn"
	"bobbin/shared/transcript"
)

// The rules here are what package turn takes for granted. An import and a check hold a thread to them.

// maxTime is the end of the year 9999, past which dates cannot be shown.
const maxTime = 253_402_300_799_999

func validTime(time int64) bool { return 0 <= time && time <= maxTime }

func validID(id int64) bool { return 0 < id && id <= maxID }

func broken(format string, args ...any) error { return api.Errorf(api.Corrupt, format, args...) }

// lineEnd is what the messages of a line so far demand of the next one, and of a state.
type lineEnd struct {
	tip, setup, summary int64
	// reply is the newest message with calls, of which answered have a result.
	reply    int64
	calls    []transcript.Call
	answered int
}

// lineEndAt trusts a stored revision, which has been held to the rules itself.
func (t *Thread) lineEndAt(revision Revision) (lineEnd, error) {
	state := revision.State
	end := lineEnd{tip: revision.Tip, setup: state.Setup, summary: state.Summary}
	if state.Answered == state.Calls {
		return end, nil
	}
	reply, _, err := t.referenced(state.Reply)
	end.reply, end.calls, end.answered = state.Reply, reply.Calls(), state.Answered
	return end, err
}

func (l lineEnd) awaitsResult() bool { return l.answered < len(l.calls) }

// admits reports whether a well-formed message keeps every call paired with its result.
func (l lineEnd) admits(message transcript.Message) bool {
	if result := resultOf(message); result != nil {
		return l.awaitsResult() && result.Call == l.calls[l.answered].ID
	}
	return !l.awaitsResult()
}

func (l *lineEnd) add(message transcript.Message) {
	l.tip = message.ID
	switch calls := message.Calls(); {
	case message.Role == transcript.RoleTool:
		l.answered++
	case message.Setup != nil:
		l.setup = message.ID
	case message.Summary != nil:
		l.summary = message.ID
	case len(calls) > 0:
		l.reply, l.calls, l.answered = message.ID, calls, 0
	}
}

func resultOf(message transcript.Message) *transcript.Result {
	for _, block := range message.Blocks {
		if block.Result != nil {
			return block.Result
		}
	}
	return nil
}

// checkLink decides whether a message can come next on a line.
func (t *Thread) checkLink(end lineEnd, next LinkedMessage) error {
	message := next.Body
	switch {
	case next.Previous != end.tip:
		return broken("message %d does not follow the end of its line", message.ID)
	case !end.admits(message):
		return broken("message %d parts a call from its result", message.ID)
	case message.Run != nil:
		return t.checkRun(message, end.tip)
	case message.Summary == nil:
		return nil
	}
	through := message.Summary.Through
	var previous int64
	var after transcript.Message
	if _, err := t.db.Get("SELECT previous, body FROM messages WHERE id > ? ORDER BY id LIMIT 1", []any{through}, &previous, asJSON(&after)); err != nil {
		return err
	}
	if through < 1 || through > end.tip || (previous == through && after.Role == transcript.RoleTool) {
		return broken("the summary in message %d ends where none can", message.ID)
	}
	return nil
}

// checkRun lets a run hide from the model only the runs that come directly before it.
func (t *Thread) checkRun(note transcript.Message, previous int64) error {
	var before transcript.Message
	if _, err := t.db.Get("SELECT body FROM messages WHERE id = ?", []any{previous - 2}, asJSON(&before)); err != nil {
		return err
	}
	if after := note.Run.After; note.Role != transcript.RoleNote || (after != previous && (before.Run == nil || before.Run.After != after)) {
		return broken("the run in message %d begins where none can", note.ID)
	}
	return nil
}

// checkRevision decides whether a revision fits the messages of its line.
func (l lineEnd) checkRevision(revision Revision) error {
	state := revision.State
	var fault string
	switch {
	case revision.Tip != l.tip:
		fault = "does not end at its last message"
	case !validTime(revision.Time):
		fault = "has an impossible time"
	case state.Setup != l.setup || state.Summary != l.summary:
		fault = "names the wrong setup or summary"
	case min(state.First, state.Request) < 0 || max(state.First, state.Request) > l.tip:
		fault = "names a message that is not on its line"
	case min(state.Gauge.Extra, state.Gauge.Window) < 0 || state.Gauge.Extra > maxID:
		fault = "has an impossible count of tokens"
	case len(state.Tasks) > 2*api.MaxTasksStarted || state.TasksStarted < 0:
		fault = "has an impossible count of tasks"
	case max(len(state.Packs.Loaded), len(state.Packs.Due)) > api.MaxPacks || state.Packs.Turns < 0:
		fault = "miscounts its packs"
	case !l.fitsCalls(state):
		fault = "miscounts its calls"
	case !l.fitsStatus(state):
		fault = fmt.Sprintf("cannot have the status %.40q", state.Status)
	default:
		return nil
	}
	return broken("revision %d %s", revision.ID, fault)
}

func (l lineEnd) fitsCalls(state turn.State) bool {
	// A turn at rest that waited for intents would never go on.
	if state.Status != turn.Running && state.Issued != state.Answered {
		return false
	}
	if !l.awaitsResult() {
		return state.Answered == state.Calls
	}
	return state.Reply == l.reply && state.Calls == len(l.calls) && state.Answered == l.answered
}

func (l lineEnd) fitsStatus(state turn.State) bool {
	if (state.Question != nil && state.Status != turn.Waiting) || (state.Unknown != nil) != (state.Status == turn.Interrupted) {
		return false
	}
	switch state.Status {
	case turn.Interrupted:
		return (state.Unknown.Tool != "") == l.awaitsResult()
	case turn.Idle, turn.Running, turn.Waiting, turn.Stopped, turn.Failed:
		return true
	}
	return false
}
