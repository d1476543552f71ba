package companion_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

func TestOnlyAThreadsBrowserHasItsPageCalls(t *testing.T) {
	t.Parallel()
	h := serveOn(t, t.TempDir())
	full, owner, other := h.client(), h.client("--browser"), h.client("--browser")
	model := enginetest.NewModel(func(request enginetest.Request) enginetest.Reply {
		if len(request.Results()) > 0 {
			return enginetest.Say("Done.")
		}
		return enginetest.Call("page_read", "{}")
	})
	call(full, api.ConnectionsPut, api.Connection{ID: "model", Kind: api.KindChat, BaseURL: modelserver.Serve(t, model) + "/v1"})
	start := func(c client) string {
		thread := call(c, api.ThreadsCreate, api.CreateParams{Connection: "model", Model: enginetest.ModelName, Title: "Pages"}).ID
		call(c, api.TurnSend, api.SendParams{Thread: thread, Text: "Read the page."})
		return thread
	}
	isPage := func(event api.Event) bool { return event.Type == api.EventPage }
	has := func(status api.Status) func(api.Event) bool {
		return func(event api.Event) bool { return event.Status == status }
	}

	all := full.listen("")
	start(full)
	if slices.ContainsFunc(all.await(has(api.StatusIdle)), isPage) || bytes.Contains(model.Requests()[0].Body, []byte("page_read")) {
		t.Error("a thread that is no browser's has page tools")
	}

	heard, overheard := owner.listen(""), other.listen("")
	thread := start(owner)
	events := heard.await(isPage)
	take := api.PageTake{PageCallRef: api.PageCallRef{Thread: thread, Attempt: events[len(events)-1].Source}, Taker: "owner"}
	own := call(other, api.ThreadsCreate, api.CreateParams{}).ID
	for named, status := range map[string]int{thread: http.StatusNotFound, own: http.StatusConflict} {
		ref := fmt.Sprintf(`{"thread":%q,"attempt":%q,"taker":"other"`, named, take.Attempt)
		other.want(status, http.MethodPost, "/v1/pages.take", ref+"}")
		other.want(status, http.MethodPost, "/v1/pages.report", ref+`,"report":{"outcome":"ok"}}`)
	}
	if slices.ContainsFunc(overheard.await(func(event api.Event) bool { return event.Thread == own }), isPage) {
		t.Error("another browser hears of the call")
	}

	if tool := call(owner, api.PagesTake, take).Tool; tool != "page_read" {
		t.Errorf("the call is of %q", tool)
	}
	call(owner, api.PagesReport, api.PageReport{PageTake: take, Report: transcript.Report{
		Outcome: transcript.OutcomeQuestion, Question: &transcript.Question{Kind: transcript.QuestionSwitch, Switches: []string{"pageRead"}},
	}})
	heard.await(has(api.StatusWaiting))
	question := call(full, api.ThreadsGet, api.ThreadRef{Thread: thread}).Question.ID
	full.want(http.StatusForbidden, http.MethodPost, "/v1/turn.answer", fmt.Sprintf(`{"thread":%q,"question":%q,"allow":true}`, thread, question))
	call(full, api.TurnAnswer, api.AnswerParams{Thread: thread, Question: question})
}
