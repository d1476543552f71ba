package engine_test

import (
	"io"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/internal/filestest"
	"bobbin/shared/internal/store"
)

// These limits take gigabytes or a million revisions to reach, so the tests move the thread's counters.
func nearALimit(t *testing.T, count func(*store.Counters)) (r *rig, id string) {
	t.Helper()
	r = openRig(t, nil)
	do(r, api.ConnectionsPut, storyConnection)
	id = do(r, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: storyModel.Model}).ID
	r.must(r.Close())
	opened, err := store.Open(r.disk, id)
	r.must(err)
	r.must(opened.Update(1, func(tx *store.Tx) error {
		count(&tx.At.Counters)
		return nil
	}))
	r.must(opened.Close())
	r.start()
	return r, id
}

func TestATurnEndsWithEveryResultAtTheLimitOfRevisions(t *testing.T) {
	r, id := nearALimit(t, func(c *store.Counters) { c.Revisions = api.MaxRevisions - 2*api.MaxCalls - 1 })
	r.model.SetScript(enginetest.Sequence(enginetest.Say("Looking.").And("search", "{}").And("search", "{}")))
	thread := r.ask(id, "Go.")
	same(r, "the thread", []any{thread.Status, strings.Contains(thread.Reason, "limit of revisions"), thread.Problem == nil}, []any{api.StatusFailed, true, true})
	same(r, "the line", r.line(id), []string{"user: Go.", "assistant: Looking.", "tool: ok", "tool: ok"})
	refuse(r, api.Limit, "1048576 revisions", api.TurnSend, api.SendParams{Thread: id, Text: "More."})
	refuse(r, api.Limit, "1048576 revisions", api.TurnRetry, api.ResumeParams{Thread: id})
	refuse(r, api.Limit, "1048576 revisions", api.FilesWrite, api.WriteParams{Thread: id, Path: "a", Data: new([]byte("a"))})
}

func TestAThreadGoesOnAtTheLimitOfStoredFiles(t *testing.T) {
	r, id := nearALimit(t, func(c *store.Counters) { c.ObjectBytes = api.MaxObjectBytes - 1000 })
	noise, err := io.ReadAll(filestest.Noise(1, 2000))
	r.must(err)
	refuse(r, api.Limit, "16 GiB", api.FilesWrite, api.WriteParams{Thread: id, Path: "a", Data: &noise})
	do(r, api.FilesWrite, api.WriteParams{Thread: id, Path: "small", Data: new([]byte("a"))})

	// A result that is too long for the model is saved as a file, for which there is no room either.
	r.pages.result = string(filestest.Rows(1 << 20))
	type object = map[string]any
	r.model.SetScript(enginetest.Sequence(
		enginetest.Say("Trying.").And("write", object{"path": "b", "content": string(filestest.Rows(9000))}).
			And("page_act", object{"steps": []object{{"do": "click", "ref": "e1"}}}),
		enginetest.Say("No room.")))
	same(r, "the problem", r.ask(id, "Go.").Problem, nil)
	same(r, "the line", r.line(id), []string{"user: Go.", "assistant: Trying.", "tool: error", "tool: ok", "assistant: No room."})
	if told := r.model.Requests()[1].Results()[0]; !strings.Contains(told, "16 GiB") {
		t.Errorf("the model was told %q", told)
	}
	same(r, "the files", r.contents(id), files{"small": []byte("a")})
}
