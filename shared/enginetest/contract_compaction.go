package enginetest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

var compactionChecks = []func(*trial){
	summariesComeBeforeTheWindowFills,
	overflowIsMendedByASummary,
	messageThatCannotFitIsKept,
}

const (
	smallWindow = 8192
	longReads   = 20
	longRequest = "Read «big.txt» twenty times,\n  and keep  this spacing."
)

// longTurn plays one turn that reads about three small windows' worth, and checks what holds for any compaction.
func longTurn(t *trial, kind api.ConnectionKind, threadWindow int64) []Request {
	t.Helper()
	var reads, summaries atomic.Int64
	model := NewModel(func(request Request) Reply {
		switch {
		case len(request.Tools) == 0:
			return Say(fmt.Sprintf("Summary %d.", summaries.Add(1)))
		case reads.Add(1) <= longReads:
			return Call("read", object{"path": "big.txt"})
		}
		return Say("Finished.")
	})
	model.Window = smallWindow
	s := t.threadOn(kind, model, threadWindow)
	s.write("big.txt", strings.Repeat("A line of the long file, of about fifty bytes.\n", 100))
	s.ask(longRequest)

	requests, written := model.Requests(), 0
	for _, request := range requests {
		if request.Refused != "" {
			continue
		}
		if written > 0 {
			t.wantText(request.Messages[0].Text, fmt.Sprintf("Summary %d.", written))
		}
		if len(request.Tools) == 0 {
			written++
		} else {
			t.wantText(request.Messages[0].Text, longRequest)
		}
	}
	roles := map[transcript.Role]int{}
	for _, message := range s.messages() {
		roles[message.Role]++
	}
	if roles[transcript.RoleTool] != longReads || roles[transcript.RoleSummary] < 2 {
		t.Fatalf("the transcript must keep every original beside its summaries, but has %v", roles)
	}
	return requests
}

func summariesComeBeforeTheWindowFills(t *trial) {
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		const roomForAReply = 1024
		for _, request := range longTurn(t, kind, smallWindow) {
			if request.Refused != "" || request.Tokens > smallWindow-roomForAReply {
				t.Fatalf("a request had %d tokens. %s", request.Tokens, request.Refused)
			}
		}
	})
}

// The thread is told of a larger window than the model has, so only an error can reveal the truth.
func overflowIsMendedByASummary(t *trial) {
	t.forEachKind(func(t *trial, kind api.ConnectionKind) {
		refused := slices.DeleteFunc(longTurn(t, kind, 100_000), func(request Request) bool { return request.Refused == "" })
		if len(refused) == 0 || len(refused) > 2 {
			t.Fatalf("%d requests overflowed; the engine should learn from the first", len(refused))
		}
	})
}

func messageThatCannotFitIsKept(t *trial) {
	model := NewModel(echo)
	model.Window = smallWindow
	s := t.threadOn(api.KindChat, model, smallWindow)
	text := strings.Repeat("Too long. ", smallWindow) + "The end."
	s.send(text)
	t.wantText(s.settle(api.StatusFailed).Reason, "context")
	same(t, "the text taken back", do(t, api.TurnTakeBack, api.TakeBackParams{Thread: s.id}).Text, text)
	s.ask("Short.")
	s.wantLine("user: Short.", "assistant: Short.")
}
