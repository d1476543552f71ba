package enginetest

import (
	"slices"

	"bobbin/shared/api"
)

var threadChecks = []func(*trial){
	listPutsPinnedThenRecentFirst,
	deleteEndsARunningThread,
	searchFindsAnyScript,
	searchFollowsTheCurrentLine,
}

// listed gives the titles of the threads in the list's order.
func listed(t *trial, threads ...subject) []string {
	t.Helper()
	var titles []string
	for _, summary := range do(t, api.ThreadsList, api.Empty{}).Threads {
		if slices.ContainsFunc(threads, func(s subject) bool { return s.id == summary.ID }) {
			titles = append(titles, summary.Title)
		}
	}
	return titles
}

func listPutsPinnedThenRecentFirst(t *trial) {
	a, b, c := t.thread(Say("A.")), t.thread(Say("B.")), t.thread(Say("C."))
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: a.id, Title: new("Named <b>ä</b>"), Pinned: new(true)})
	a.ask("Not a title")
	c.ask("Older")
	b.ask("Newer")
	same(t, "the list", listed(t, a, b, c), []string{"Named <b>ä</b>", "Newer", "Older"})
	a.wantRequests(1)
	same(t, "pinned", do(t, api.ThreadsUpdate, api.UpdateParams{Thread: a.id, Pinned: new(false)}).Pinned, false)
}

func deleteEndsARunningThread(t *trial) {
	gate, word := NewGate(), uniqueWord()
	s := t.thread(heldAt(gate, Say("Never seen.")))
	s.sendUntil(word, gate)
	do(t, api.ThreadsDelete, s.ref())
	t.await("the request to be cancelled", gate.Cancelled())
	s.awaitEvent(api.EventDeleted)
	refuse(t, api.NotFound, api.ThreadsGet, s.ref())
	refuse(t, api.NotFound, api.TurnSend, api.SendParams{Thread: s.id, Text: "Hello?"})
	same(t, "the list", listed(t, s), nil)
	same(t, "the hits", s.hits(word), nil)
	t.wantNoText(toJSON(do(t, api.StorageUsage, api.Empty{})), s.id)
}

// hits gives the matching text of each hit in one of the thread's messages.
func (s subject) hits(query string) []string {
	s.t.Helper()
	var matches []string
	for _, hit := range do(s.t, api.ThreadsSearch, api.SearchParams{Query: query}).Hits {
		if hit.Thread == s.id && hit.Message != 0 {
			matches = append(matches, hit.Before+hit.Match+hit.After)
		}
	}
	return matches
}

func searchFindsAnyScript(t *trial) {
	const question, answer = "Crème brûlée в Москве", "東京の天気は晴れ مرحبا"
	s := t.thread(Say(answer))
	s.ask(question)
	for query, want := range map[string][]string{
		"CREME brul":    {question},
		"москве":        {question},
		"天気":            {answer},
		"مرحبا":         {answer},
		`"crème" (в*`:   {question},
		"creme 天気":      nil,
		"creme OR none": nil,
	} {
		same(t, "the hits for "+query, s.hits(query), want)
	}
	word := uniqueWord()
	do(t, api.ThreadsUpdate, api.UpdateParams{Thread: s.id, Title: &word})
	same(t, "the hits for the title", do(t, api.ThreadsSearch, api.SearchParams{Query: word}).Hits, []api.SearchHit{{Thread: s.id, Title: word, Match: word}})
}

func searchFollowsTheCurrentLine(t *trial) {
	word := uniqueWord()
	s := t.thread(Say(word))
	s.ask("Say a word.")
	undo := do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: s.messages()[0].Revision}).Undo
	same(t, "the hits after a rewind", s.hits(word), nil)
	do(t, api.ThreadsRewind, api.RewindParams{Thread: s.id, Revision: undo})
	same(t, "the hits after an undo", s.hits(word), []string{word})
}
