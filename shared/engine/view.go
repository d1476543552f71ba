package engine

import (
	"reflect"

	"bobbin/shared/api"
	"bobbin/shared/internal/store"
	"bobbin/shared/internal/turn"
)

// view is the thread as the store has it now.
func (t *thread) view() (api.Thread, error) {
	at, err := t.store.Position()
	if err != nil {
		return api.Thread{}, err
	}
	model, err := t.engine.modelOf(at.Info)
	if err != nil {
		return api.Thread{}, err
	}
	info, state := at.Info, at.State
	view := api.Thread{
		ThreadSummary: api.ThreadSummary{
			ID: t.id, Title: info.Title, Head: at.Head, Status: api.Status(state.Status),
			Connection: info.Connection, Model: info.Model, Pinned: info.Pinned, Created: info.Created, Updated: info.Updated,
		},
		Reason: state.Reason, Cause: state.Cause, Question: state.Question, Progress: state.Progress, Packs: state.Packs.Loaded, Undo: at.Undo,
		ContextTokens: model.ContextTokens, ContextUsed: state.Used, Lacks: model.Lacks,
		Effort: info.Effort, Prompt: info.Prompt, SpendLimit: info.SpendLimit, Folder: info.Folder.FolderLink,
	}
	if info.HostRunner != nil {
		view.Commands = api.CommandsOnHost
	}
	view.Parent, _ = api.ParentOf(t.id)
	view.Ended, view.Agent = info.Errand.End, info.Agent
	if view.Tasks, err = t.runningTasks(); err != nil {
		return api.Thread{}, err
	}
	if unknown := state.Unknown; unknown != nil {
		view.Unknown = &api.UnknownStep{Attempt: unknown.Attempt, Tool: unknown.Tool, NoRetry: state.InScript()}
	}
	if view.Queue, err = t.store.Queue(); err != nil {
		return api.Thread{}, err
	}
	view.Activity, err = t.activity(state)
	return withProblem(t.withMove(view, info.Departure), t.problem), err
}

func (t *thread) withMove(view api.Thread, mark store.Departure) api.Thread {
	if t.leaving != nil {
		view.Moving = t.leaving.to
	} else if !mark.Gone {
		view.Moving = mark.To
	}
	if mark.Sealed {
		view.Status, view.Reason, view.Cause = api.StatusMoved, checkHere(mark).Error(), ""
		view.Activity, view.Question, view.Unknown = nil, nil, nil
	}
	return view
}

func withProblem(view api.Thread, problem *api.Error) api.Thread {
	view.Problem = problem
	if problem != nil && problem.Kind == api.Corrupt {
		view.Status, view.Reason = api.StatusFailed, problem.Message
		view.Activity, view.Question, view.Unknown = nil, nil, nil
	}
	return view
}

func (t *thread) activity(state turn.State) (*api.Activity, error) {
	intent, err := t.store.FirstIntent()
	if err != nil || intent.ID == 0 {
		return nil, err
	}
	activity := &api.Activity{Kind: api.ActivityKind(intent.Kind)}
	if flight := t.flightOf(intent.ID); flight != nil {
		activity.Attempt = flight.ticket.Attempt().Name
	} else if t.gate.stopReading != nil {
		activity.Kind = api.ActivityFolder
	} else if intent.NotBefore != 0 {
		activity.Kind, activity.Until, activity.Wait, activity.Reason = api.ActivityWait, intent.NotBefore, state.Waits, intent.Reason
	}
	if intent.Kind == turn.IntentTool && t.context != nil {
		activity.Call = t.context.Call(intent.Reply, intent.Call).ID
	}
	return activity, nil
}

// publish sends the events of a transaction, and then the state that it led to.
func (t *thread) publish(events []api.Event) error {
	view, err := t.view()
	if err == nil {
		t.show(view, events)
	}
	return err
}

func (t *thread) show(view api.Thread, events []api.Event) {
	if !reflect.DeepEqual(view, t.shown) {
		events = append(events, api.Event{Type: api.EventThread, State: &view})
	}
	if view.Status != t.shown.Status && t.shown.ID != "" {
		events = append(events, api.Event{Type: api.EventStatus, Status: view.Status})
	}
	if t.shown.Status == api.StatusRunning && view.Status == api.StatusInterrupted {
		t.noteInterrupted()
	}
	t.shown = view
	t.agent.wake()
	t.engine.catalog.note(view.ThreadSummary)
	if t.engine.remote.has(t.id) {
		return // The host speaks for it.
	}
	for _, event := range events {
		event.Thread = t.id
		t.engine.events.emit(event)
	}
}

// snapshot is the published thread, with the reply that has streamed so far.
func (t *thread) snapshot() api.Thread {
	view := t.shown
	for _, flight := range t.flights {
		if view.Activity != nil && view.Activity.Attempt == flight.ticket.Attempt().Name {
			activity := *view.Activity
			activity.Text, activity.Reasoning, activity.Deltas = flight.text.String(), flight.reasoning.String(), flight.deltas
			view.Activity = &activity
		}
	}
	return view
}
