package enginetest

import (
	"bobbin/shared/api"
)

// A killCheck brings a thread to some point, and returns what must hold for it after a kill.
type killCheck func(*trial) (subject, func(*trial, subject))

// survivesKills shares each kill between many threads, since a browser is slow to start.
func survivesKills(t *trial) {
	kill(t, openRequestIsInterruptedAndSeenOnce, queueAndRequestIDsSurvive, threadAtRestIsUnchanged, waitGoesOnByItself, savedKeyStillWorks, longTurnsOnlyGrow,
		cutOffScriptIsNotRunAgain, cutOffTaskWaitsForTheUserAndReportsOnce, reportThatWaitsForItsParentSurvives)
	// No cleanup can undo this, since the engine that the next kill starts ends first.
	do(t, api.SettingsSet, api.SettingsChange{ResendUnknown: new(true)})
	kill(t, cutOffMCPCallIsUnknown, cutOffMCPCallIsInDoubtHoweverItWasMade, resendUnknownSendsItOnceMore)
	same(t, "the findings", do(t, api.StorageCheck, api.CheckParams{}).Findings, []api.Finding{})
}

func kill(t *trial, checks ...killCheck) {
	var afterwards []func()
	for _, check := range checks {
		s, verify := check(t)
		afterwards = append(afterwards, func() {
			t.run(nameOf(check), func(t *trial) { verify(t, subject{t: t, id: s.id, model: s.model}) })
		})
	}
	stream := do(t, api.MetaGet, api.Empty{}).Stream
	t.session = t.host.Start(t.T)
	if do(t, api.MetaGet, api.Empty{}).Stream == stream {
		t.Fatal("the engine has the same stream after a restart")
	}
	for _, verify := range afterwards {
		verify()
	}
}

func openRequestIsInterruptedAndSeenOnce(t *trial) (subject, func(*trial, subject)) {
	gate := NewGate()
	s := t.thread(callWrite("a.txt", "a"), heldAt(gate, Say("Lost.")), Say("Finished."))
	s.sendUntil("Go.", gate)
	return s, func(t *trial, s subject) {
		unknown := s.settle(api.StatusInterrupted).Unknown
		s.wantLine("user: Go.", "assistant: write()", "tool: ok")
		s.wantFiles("a.txt", "a")
		open := s.wantRequests(2)
		do(t, api.TurnRetry, api.ResumeParams{Thread: s.id, Attempt: unknown.Attempt})
		s.settle(api.StatusIdle)
		same(t, "the request sent again", string(s.wantRequests(3).Body), string(open.Body))
		s.wantLine("user: Go.", "assistant: write()", "tool: ok", "assistant: Finished.")
	}
}

func queueAndRequestIDsSurvive(t *trial) (subject, func(*trial, subject)) {
	gate := NewGate()
	s := t.thread(Reply{Text: []string{"Half"}, Pause: gate}, Say("Both."))
	s.sendUntil("One.", gate)
	steer := api.SendParams{Thread: s.id, Text: "Two.", RequestID: "steer-1"}
	queue := do(t, api.TurnSend, steer).Queue
	return s, func(t *trial, s subject) {
		again := do(t, api.TurnSend, steer)
		same(t, "the status", again.Status, api.StatusInterrupted)
		same(t, "the queue", again.Queue, queue)
		do(t, api.TurnContinue, s.resume())
		s.settle(api.StatusIdle)
		t.wantText(s.wantRequests(2).Prompt(), "Two.")
	}
}

func threadAtRestIsUnchanged(t *trial) (subject, func(*trial, subject)) {
	s, messages := twoTurns(t)
	word := uniqueWord()
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Title: &word, Pinned: new(true)})
	rewound := do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: messages[3].Revision})
	return s, func(t *trial, s subject) {
		same(t, "the list", listed(t, s), []string{word})
		same(t, "the thread", s.get(), rewound)
		s.wantFiles(firstFiles...)
		do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: rewound.Undo})
		same(t, "the messages", s.messages(), messages)
		s.wantFiles(bothFiles...)
		s.ask("Third.")
		wantAppendOnly(t, s.model.Requests())
	}
}

func waitGoesOnByItself(t *trial) (subject, func(*trial, subject)) {
	s := t.thread(Reply{Status: 429, Error: "Later.", Header: map[string]string{"Retry-After": "280"}})
	s.send("Go.")
	wait := s.awaitWait()
	return s, func(t *trial, s subject) {
		same(t, "the wait", s.awaitWait(), wait)
		do(t, api.TurnStop, s.ref())
		s.wantRequests(1)
	}
}

func savedKeyStillWorks(t *trial) (subject, func(*trial, subject)) {
	s, _ := keyedThread(t)
	return s, func(_ *trial, s subject) {
		s.ask("Hello.")
		s.wantLine("user: Hello.", "assistant: Hello.")
	}
}

func resendUnknownSendsItOnceMore(t *trial) (subject, func(*trial, subject)) {
	gate := NewGate()
	s := t.thread(heldAt(gate, Say("Lost.")), Say("Finished."))
	s.sendUntil("Go.", gate)
	return s, func(t *trial, s subject) {
		// No call has named the thread, so the engine must have found it by itself.
		t.eventually("the second request", func() bool { return len(s.model.Requests()) > 1 })
		s.settle(api.StatusIdle)
		s.wantLine("user: Go.", "assistant: Finished.")
		s.wantRequests(2)
	}
}
