package engine_test

import (
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

// scripted starts a thread whose model gives the replies in order.
func (r *rig) scripted(replies ...enginetest.Reply) string {
	r.Helper()
	r.model.SetScript(enginetest.Sequence(replies...))
	do(r, api.ConnectionsPut, api.Connection{ID: "model", Kind: api.KindChat, BaseURL: "http://127.0.0.1:1/v1"})
	return do(r, api.ThreadsCreate, api.CreateParams{Connection: "model", Model: enginetest.ModelName, Title: "Asking", ContextTokens: 100_000}).ID
}

// answering gives a thread's question the values, each as NAME=VALUE.
func answering(thread api.Thread, allow bool, values ...string) api.AnswerParams {
	params := api.AnswerParams{Thread: thread.ID, Question: thread.Question.ID, Allow: allow}
	for _, pair := range values {
		name, value, _ := strings.Cut(pair, "=")
		params.Values = append(params.Values, transcript.FieldValue{Name: name, Value: value})
	}
	return params
}

func (r *rig) answer(thread api.Thread, allow bool, values ...string) api.Thread {
	r.Helper()
	do(r, api.TurnAnswer, answering(thread, allow, values...))
	return r.rest(thread.ID)
}

func (r *rig) lastRequest() enginetest.Request {
	requests := r.model.Requests()
	return requests[len(requests)-1]
}

func (r *rig) wantResults(starts ...string) {
	r.Helper()
	results := r.lastRequest().Results()
	for at := range min(len(results), len(starts)) {
		results[at] = transcript.Clip(results[at], len(starts[at]))
	}
	same(r, "the results", results, starts)
}

func TestTheModelAsksEachKindOfQuestion(t *testing.T) {
	t.Parallel()
	r := openRig(t, nil)
	id := r.scripted(enginetest.Call("ask", `{"kind":"progress","text":"Planning\nthe trip","percent":140}`).
		And("ask", `{"kind":"confirm","text":"Go by train?"}`).
		And("ask", `{"kind":"choose","text":"Where?","options":["Köln"," Paris ","Paris"]}`).
		And("ask", `{"kind":"text","text":"Why?"}`).
		And("ask", `{"kind":"form","text":"Details","fields":[{"name":"nights","type":"number"},{"name":"bike","type":"boolean"},
			{"name":"meals","type":"choices","options":["lunch","supper"]},{"name":"note","optional":true},{"name":"class","options":["1","2"],"default":2}]}`),
		enginetest.Say("Booked."))
	thread := r.ask(id, "Plan a trip")
	same(r, "the progress", thread.Progress, &transcript.Progress{Text: "Planning the trip", Percent: new(100)})
	stale := answering(thread, true)
	thread = r.answer(thread, true)
	refuse(r, api.Conflict, "no longer open", api.TurnAnswer, stale)
	refuse(r, api.Invalid, `one of ["Köln" "Paris"]`, api.TurnAnswer, answering(thread, true, "answer=Rome"))
	refuse(r, api.Invalid, "is needed", api.TurnAnswer, answering(thread, true))
	thread = r.answer(thread, true, "answer= köln")
	refuse(r, api.Limit, "16 KiB", api.TurnAnswer, answering(thread, true, "answer="+strings.Repeat("a", api.MaxAnswerBytes+1)))
	thread = r.answer(thread, true, "answer=To see\r\n<the> cathedral\r\n")

	r.closed()
	r.start()
	same(r, "the question after a restart", r.get(id).Question, thread.Question)
	refuse(r, api.Invalid, "“nights” must be a number", api.TurnAnswer, answering(thread, true, "nights=1,200", "meals=lunch"))
	refuse(r, api.Invalid, `no field "days"`, api.TurnAnswer, answering(thread, true, "days=1"))
	thread = r.answer(thread, true, "nights=2,5", "meals=supper", "meals=lunch")
	same(r, "the end", []any{thread.Status, thread.Progress == nil, len(r.model.Requests())}, []any{api.StatusIdle, true, 2})
	r.wantResults("Shown.", "The user answered yes.", `The user answered: "Köln"`, `The user answered: "To see\n<the> cathedral"`,
		`The user answered: {"bike":false,"class":"2","meals":["lunch","supper"],"nights":2.5,"note":null}`)
	r.wantSound(id)
}

func TestANoHoldsBackTheCallsAfterIt(t *testing.T) {
	t.Parallel()
	r := openRig(t, nil)
	id := r.scripted(enginetest.Call("ask", `{"kind":"confirm","text":"Overwrite?"}`).And("write", `{"path":"a","content":"b"}`),
		enginetest.Call("ask", `{"kind":"text","text":"What then?"}`), enginetest.Call("ask", `{"kind":"text","text":"Nothing?"}`), enginetest.Say("Well."))
	r.answer(r.answer(r.ask(id, "Write"), false), false)
	r.wantResults("denied: The user answered no.", "stopped: Not run", "denied: The user chose not to answer.")
	same(r, "the status after a message in place of an answer", r.ask(id, "Leave it").Status, api.StatusIdle)
	same(r, "the files", r.contents(id), files{})
}

func TestAMalformedQuestionIsTheModelsError(t *testing.T) {
	t.Parallel()
	r := openRig(t, nil)
	for arguments, cause := range map[string]string{
		`{"kind":"poll","text":"?"}`:                                                         "use confirm, choose, text or form",
		`{"kind":"text","text":" "}`:                                                         "1 to 4000 bytes",
		`{"kind":"choose","text":"?"}`:                                                       "a choice needs options",
		`{"kind":"form","text":"?"}`:                                                         "1 to 20 fields",
		`{"kind":"form","text":"?","fields":[{"name":"a"},{"name":"a"}]}`:                    "two fields are named",
		`{"kind":"form","text":"?","fields":[{"name":"a","type":"password"}]}`:               `field 1: the type "password"`,
		`{"kind":"form","text":"?","fields":[{"name":"a","type":"number","default":"few"}]}`: "the default does not fit",
	} {
		r.ask(r.scripted(enginetest.Call("ask", arguments), enginetest.Say("Oh.")), "Ask")
		if result := r.lastRequest().Last().Text; !strings.HasPrefix(result, "error: ") || !strings.Contains(result, cause) {
			t.Errorf("%s gave %q, want an error with %q", arguments, result, cause)
		}
	}
}
