package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/internal/port"
	"bobbin/shared/internal/tools"
	"bobbin/shared/transcript"
)

const (
	// followTime is how long one request waits, and so how often an agent hears of progress.
	followTime = 2 * time.Second

	agentReadBytes, agentFilesListed = 64 << 10, 50
)

// agentWatch ties a thread to the requests that follow it.
type agentWatch struct {
	// changed is closed when the thread is next published.
	changed chan struct{}
}

func (w *agentWatch) wake() {
	if w.changed != nil {
		close(w.changed)
		w.changed = nil
	}
}

func (e *Engine) followForAgent(ctx context.Context, request api.AgentRequest) (answer api.AgentAnswer, err error) {
	ctx, cancel := port.WithTimeout(ctx, e.ports.Clock, followTime)
	defer cancel()
	for {
		var changed <-chan struct{}
		err = e.withAgentThread(request.Thread, func(t *thread) (err error) {
			if t.agent.changed == nil {
				t.agent.changed = make(chan struct{})
			}
			changed = t.agent.changed
			answer, err = t.standingForAgent(request.Message)
			return err
		})
		if err != nil || answer.State != api.AgentPending {
			return answer, err
		}
		if port.Pause(ctx, e.ports.Clock, followTime, changed); ctx.Err() != nil {
			return answer, nil
		}
	}
}

func (t *thread) standingForAgent(call int64) (api.AgentAnswer, error) {
	switch shown := t.shown; {
	case t.stalled():
		// What can be read may not be on the disk.
		return pending("Waiting, as the browser cannot save the thread. " + t.problem.Message), nil
	case shown.Agent.Drives != (call != 0):
		return api.AgentAnswer{}, errNotAgents(t.id)
	case shown.Agent.Drives:
		return t.callStanding(call)
	}
	return t.taskStanding()
}

func pending(text string) api.AgentAnswer {
	return api.AgentAnswer{State: api.AgentPending, Text: text}
}

func atWork(thread api.Thread) api.AgentAnswer {
	switch {
	case thread.Question != nil:
		return pending("Waiting for the user, who is asked in Bobbin's panel: " + thread.Question.Text)
	case thread.Progress != nil && thread.Progress.Text != "":
		return pending("At work: " + thread.Progress.Text)
	case len(thread.Tasks) > 0:
		return pending("At work, with tasks of its own. The user sees in Bobbin's panel if one of them needs an answer.")
	}
	return pending("At work.")
}

func (t *thread) callStanding(call int64) (api.AgentAnswer, error) {
	at, err := t.store.Position()
	if err != nil {
		return api.AgentAnswer{}, err
	}
	if at.State.Reply == call {
		if isAtWork(t.shown) {
			t.renewLease()
			return atWork(t.shown), nil
		}
		t.dropLease()
	}
	result, previous, err := t.store.Message(call + 1)
	if api.KindOf(err) == api.NotFound || (err == nil && (previous != call || result.Role != transcript.RoleTool)) {
		err = api.Errorf(api.Conflict, "The thread was rewound or moved before the call had ended.")
	}
	if err != nil {
		return api.AgentAnswer{}, err
	}
	block := result.Blocks[0]
	return api.AgentAnswer{State: api.AgentEnded, Outcome: block.Result.Outcome, Text: block.Text, Images: result.Images()}, nil
}

func (t *thread) taskStanding() (api.AgentAnswer, error) {
	const resumable = "The user can go on with it in Bobbin's panel, and it can then be waited for again."
	shown := t.shown
	unfinished := func(outcome transcript.Outcome, how string) api.AgentAnswer {
		return ended(transcript.Report{Outcome: outcome, Text: tools.Sentences(fmt.Sprintf("Task %s %s.", t.id, how), shown.Reason, mayHaveActed, resumable)})
	}
	switch {
	case isAtWork(shown):
		return atWork(shown), nil
	case shown.Status == api.StatusFailed:
		return unfinished(transcript.OutcomeError, "has failed"), nil
	case shown.Status == api.StatusInterrupted:
		return unfinished(transcript.OutcomeUnknown, "was interrupted"), nil
	}
	at, err := t.store.Position()
	if err != nil {
		return api.AgentAnswer{}, err
	} else if shown.Status == api.StatusStopped || at.Tip == 0 {
		return unfinished(transcript.OutcomeStopped, "was stopped before it finished"), nil
	}
	var paths []string
	for file, err := range t.store.FilesAt(at.Workspace).List("") {
		if err != nil {
			return api.AgentAnswer{}, err
		} else if len(paths) == agentFilesListed {
			paths = append(paths, "and more")
			break
		}
		paths = append(paths, fmt.Sprintf("%q", file.Path))
	}
	account := fmt.Sprintf("Task %s has finished.", t.id)
	if len(paths) > 0 {
		account += " Its files: " + strings.Join(paths, ", ") + "."
	}
	words, err := t.lastWords(at.Tip)
	return ended(transcript.Report{Outcome: transcript.OutcomeOK, Text: account + "\n\n" + cmp.Or(words, "It wrote no reply.")}), err
}

// stopForAgent answers with how a task then stands, as it may have ended by itself.
func (e *Engine) stopForAgent(request api.AgentRequest) (answer api.AgentAnswer, err error) {
	err = e.withAgentThread(request.Thread, func(t *thread) error {
		if err := t.stopAs(theAgent); err != nil || t.shown.Agent.Drives {
			answer = ended(transcript.Reportf(transcript.OutcomeStopped, "The call was stopped."))
			return err
		}
		answer, err = t.standingForAgent(0)
		return err
	})
	return answer, err
}

func (e *Engine) readForAgent(request api.AgentRequest) (answer api.AgentAnswer, err error) {
	err = e.withAgentThread(request.Thread, func(t *thread) error {
		tree, err := t.store.Files()
		if err != nil {
			return err
		}
		report, err := tools.Read(&tools.Files{Tree: tree, Budget: agentReadBytes}, request.Input)
		answer = ended(report)
		return err
	})
	return answer, err
}
