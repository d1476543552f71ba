package engine

import (
	"cmp"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// endings decides, from the engine's events, which ends of turns and of saved scripts' runs are news for the user.
type endings struct {
	// replies holds the start of the last reply of each thread that is running.
	replies map[string]string
	// scripted holds the threads whose turn is only a run of a saved script.
	scripted map[string]bool
	// watched holds the saved scripts that have been seen to run.
	watched map[string]bool
}

const endingBytes = 200

var withoutMarkup = strings.NewReplacer("*", "", "`", "", "#", "", "|", "")

// follow takes each event in order, and gives its news, if it has any.
func (n *endings) follow(event api.Event) *api.Ending {
	if n.replies == nil {
		*n = endings{replies: map[string]string{}, scripted: map[string]bool{}, watched: map[string]bool{}}
	}
	reply, running := n.replies[event.Thread]
	switch {
	case event.Run != nil:
		return n.followRun(*event.Run)
	case event.Type == api.EventDeleted:
		delete(n.replies, event.Thread)
		delete(n.scripted, event.Thread)
	case event.Message != nil:
		n.followMessage(event.Thread, event.Message)
	case event.State == nil:
	case event.State.Status == api.StatusRunning:
		n.replies[event.Thread] = reply
	case running:
		delete(n.replies, event.Thread)
		return n.turnEnded(*event.State, reply)
	}
	return nil
}

func (n *endings) followMessage(thread string, message *transcript.Message) {
	if message.Run != nil {
		n.scripted[thread] = true
	} else if message.Source != nil {
		delete(n.scripted, thread)
	}
	if _, running := n.replies[thread]; running && message.Role == transcript.RoleAssistant {
		n.replies[thread] = strings.Clone(withoutMarkup.Replace(transcript.Clip(message.Text(), 2*endingBytes)))
	}
}

func (n *endings) followRun(run api.ScriptRun) *api.Ending {
	if run.Status == api.RunRunning {
		n.watched[run.Script] = true
	}
	// A run that is cut off under this engine interrupts its turn, which tells of it.
	if run.Status == api.RunFailed || run.Status == api.RunMissed || (run.Status == api.RunUnknown && !n.watched[run.Script]) {
		return newEnding(run.Thread, run.Name, api.EndingStatus(run.Status), run.Text)
	}
	return nil
}

func (n *endings) turnEnded(thread api.Thread, reply string) *api.Ending {
	switch {
	case thread.Status == api.StatusMoved:
	case thread.Agent.Drives: // Another agent's every call is a turn.
	case thread.Parent != "" && !thread.HoldsTask(): // A task's end is its parent's news.
	case thread.Status == api.StatusIdle && n.scripted[thread.ID]: // The run's own event says whether it worked.
	case thread.Question != nil:
		return newEnding(thread.ID, thread.Title, api.EndingStatus(thread.Status), thread.Question.Text)
	default:
		return newEnding(thread.ID, thread.Title, api.EndingStatus(thread.Status), cmp.Or(thread.Reason, reply))
	}
	return nil
}

func newEnding(thread, title string, status api.EndingStatus, text string) *api.Ending {
	return &api.Ending{Thread: thread, Title: excerpt(title, endingBytes), Status: status, Text: excerpt(text, endingBytes)}
}

// noteInterrupted makes news of a turn that an earlier engine began, and that this one was never seen to run.
// That of a saved script is left to its run's event.
func (t *thread) noteInterrupted() {
	at, err := t.store.Position()
	if err != nil {
		return
	}
	if first, _, _ := t.store.Message(at.State.First); first.Run == nil || at.State.Reply != first.ID+1 {
		t.engine.events.noteRunning(t.id)
	}
}
