package enginetest

import (
	"bobbin/shared/api"
)

var failureChecks = []func(*trial){
	brokenStreamIsUnknownUntilRetried,
	continueTellsTheModel,
	resendUnknownNeedsNoAsking,
	refusalIsAVisibleWait,
	refusalsAreWaitedOutFiveTimes,
	lastingFailureIsNamedAndNotRepeated,
}

func broken(text string) Reply {
	reply := callWrite("cut.txt", "must not be written")
	reply.Text, reply.Break = []string{text}, true
	return reply
}

// interrupt breaks a stream once its text has arrived: a browser may drop what it has not yet delivered.
func interrupt(t *trial, kind api.ConnectionKind, then Reply) (subject, api.UnknownStep) {
	t.Helper()
	cut := broken("So far")
	cut.Pause = NewGate()
	s := t.threadOn(kind, NewModel(Sequence(cut, then)), 0)
	s.send("Go.")
	s.awaitStreamed("So far")
	cut.Pause.Open()
	thread := s.settle(api.StatusInterrupted)
	t.wantText(thread.Reason, "broke off")
	s.wantLine("user: Go.", "partial: So far")
	s.wantFiles()
	s.wantRequests(1)
	return s, *thread.Unknown
}

func brokenStreamIsUnknownUntilRetried(t *trial) {
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		s, unknown := interrupt(t, kind, Say("Whole."))
		refuse(t, api.Conflict, api.TurnRetry, api.ResumeParams{Thread: s.id, Attempt: "stale"})
		retry := api.ResumeParams{Thread: s.id, Attempt: unknown.Attempt}
		same(t, "the status that turn.retry returns", do(t, api.TurnRetry, retry).Status, api.StatusRunning)
		s.settle(api.StatusIdle)
		refuse(t, api.Conflict, api.TurnRetry, retry)
		same(t, "the second request", string(s.wantRequests(2).Body), string(s.model.Requests()[0].Body))
	})
}

func continueTellsTheModel(t *trial) {
	s, unknown := interrupt(t, api.KindChat, Say("Going on."))
	refuse(t, api.Conflict, api.TurnContinue, api.ResumeParams{Thread: s.id, Attempt: "stale"})
	do(t, api.TurnContinue, api.ResumeParams{Thread: s.id, Attempt: unknown.Attempt})
	s.settle(api.StatusIdle)
	t.wantText(s.wantRequests(2).Last().Text, "unknown")
}

func resendUnknownNeedsNoAsking(t *trial) {
	t.resendUnknown()
	s := t.thread(broken(""), Say("Whole."))
	s.ask("Go.")
	s.wantLine("user: Go.", "assistant: Whole.")
	s.wantFiles()
}

func refusalIsAVisibleWait(t *trial) {
	s := t.thread(Reply{Status: 429, Error: "Slow down.", Header: map[string]string{"Retry-After": "120"}}, Say("Now."))
	sent := s.send("Go.").Updated
	wait := s.awaitWait()
	t.wantText(wait.Reason, "Slow down.")
	if wait.Wait != 1 || wait.Until < sent+119_000 {
		t.Fatalf("the wait is %+v for a message sent at %d", wait, sent)
	}
	same(t, "the status", do(t, api.TurnStop, s.ref()).Status, api.StatusStopped)
	s.wantRequests(1)
	s.ask("Try now.")
}

func refusalsAreWaitedOutFiveTimes(t *trial) {
	busy := Reply{Status: 503, Error: "Overloaded.", Header: map[string]string{"Retry-After-Ms": "1"}}
	s := t.threadOn(api.KindChat, NewModel(func(Request) Reply { return busy }), 0)
	s.send("Go.")
	t.wantText(s.settle(api.StatusFailed).Reason, "Overloaded.")
	s.wantRequests(1 + api.MaxRefusalWaits)

	s.model.SetScript(Sequence(busy, busy, Say("At last.")))
	do(t, api.TurnRetry, s.resume())
	s.settle(api.StatusIdle)
	s.wantLine("user: Go.", "assistant: At last.")
}

func lastingFailureIsNamedAndNotRepeated(t *trial) {
	for name, test := range map[string]struct {
		reply Reply
		says  string
	}{
		"wrong key":    {Reply{Status: 401, Error: "No."}, "API key"},
		"no credit":    {Reply{Status: 429, Body: `{"error":{"code":"insufficient_quota"}}`}, "quota"},
		"web page":     {Reply{Body: "<html><title>Shop</title>", Header: map[string]string{"Content-Type": "text/html"}}, "web page"},
		"redirect":     {Reply{Status: 307, Body: "Moved", Header: map[string]string{"Location": "/v1/chat/completions"}}, "redirect"},
		"stream error": {Reply{Calls: callWrite("cut.txt", "").Calls, Error: "The GPU fell over."}, "The GPU fell over."},
		"empty reply":  {Reply{}, "empty"},
	} {
		t.run(name, func(t *trial) {
			s := t.thread(test.reply, Say("Mended."))
			s.send("Keep me.")
			t.wantText(s.settle(api.StatusFailed).Reason, test.says)
			s.wantRequests(1)
			do(t, api.TurnRetry, s.resume())
			s.settle(api.StatusIdle)
			s.wantLine("user: Keep me.", "assistant: Mended.")
			s.wantFiles()
		})
	}
}
