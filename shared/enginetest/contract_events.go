package enginetest

import (
	"reflect"
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var eventChecks = []func(*trial){
	eventsTellATurnInOrder,
	lateClientCatchesUpWithAStream,
	settingsChangeOneAtATime,
	eventsCountWithoutGaps,
}

func eventsTellATurnInOrder(t *trial) {
	s := t.thread(callWrite("a.txt", "a"), Say("Hel", "lo"))
	s.ask("Go.")
	t.eventually("the status idle", func() bool {
		statuses := s.events(api.EventStatus)
		return len(statuses) > 1 && statuses[len(statuses)-1].Status == api.StatusIdle
	})
	var story []string
	var messages []transcript.Message
	for _, event := range t.session.Events() {
		switch {
		case event.Thread != s.id:
		case event.Message != nil:
			story, messages = append(story, outline(*event.Message)), append(messages, *event.Message)
		case event.Type == api.EventStatus:
			story = append(story, string(event.Status))
		case event.Type == api.EventDelta:
			story = append(story, "delta")
		}
	}
	// A message and the status that it brings are one commit, so either may come first.
	story = slices.Compact(story[slices.IndexFunc(story, func(step string) bool { return step != "idle" }):])
	slices.Sort(story[:2])
	same(t, "the events", story, []string{"running", "user: Go.", "assistant: write()", "tool: ok", "delta", "assistant: Hello", "idle"})
	same(t, "the messages in events", messages, s.messages())
	s.awaitEvent(api.EventFiles)
	t.eventually("the last state", func() bool {
		states := s.events(api.EventThread)
		return toJSON(states[len(states)-1].State) == toJSON(s.get())
	})
}

func lateClientCatchesUpWithAStream(t *trial) {
	gate := NewGate()
	s := t.thread(Reply{Reasoning: "Hm.", Text: []string{"One, ", "twö, ", "three"}, Pause: gate})
	s.sendUntil("Count.", gate)
	activity := s.awaitStreamed("One, twö, three")
	t.eventually("the deltas", func() bool { return int64(len(s.events(api.EventDelta))) == activity.Deltas })
	joined := api.Activity{Kind: api.ActivityModel, Attempt: activity.Attempt}
	for _, event := range s.events(api.EventDelta) {
		same(t, "a delta's attempt", event.Delta.Attempt, activity.Attempt)
		same(t, "a delta's index", event.Delta.Index, joined.Deltas)
		joined.Text += event.Delta.Text
		joined.Reasoning += event.Delta.Reasoning
		joined.Deltas++
	}
	same(t, "the activity", activity, joined)
	s.wantLine("user: Count.")

	gate.Open()
	same(t, "the activity at rest", s.settle(api.StatusIdle).Activity, nil)
	s.wantLine("user: Count.", "assistant: One, twö, three")
}

func settingsChangeOneAtATime(t *trial) {
	want := api.Settings{Approval: api.ApprovalAuto}
	same(t, "the first settings", do(t, api.SettingsGet, api.Empty{}), want)
	t.resendUnknown()
	want.ResendUnknown, want.Approval = true, api.ApprovalAsk
	same(t, "the settings", do(t, api.SettingsSet, api.SettingsChange{Approval: api.ApprovalAsk}), want)
	t.eventually("the event", func() bool {
		return slices.ContainsFunc(t.session.Events(), func(event api.Event) bool { return event.Settings != nil && reflect.DeepEqual(*event.Settings, want) })
	})
	refuse(t, api.Invalid, api.SettingsSet, api.SettingsChange{Approval: "never", PageAct: new(true)}, "auto")
	want.Approval = api.ApprovalAuto
	same(t, "the settings after a refusal", do(t, api.SettingsSet, api.SettingsChange{Approval: api.ApprovalAuto}), want)
}

func eventsCountWithoutGaps(t *trial) {
	t.thread().awaitEvent(api.EventThread)
	stream, events := do(t, api.MetaGet, api.Empty{}).Stream, t.session.Events()
	for at, event := range events {
		same(t, "an event's stream", event.Stream, stream)
		same(t, "an event's seq", event.Seq, events[0].Seq+int64(at))
		same(t, "the first event, and no other, is ready", event.Type == api.EventReady, event.Seq == 1)
	}
}
