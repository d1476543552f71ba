package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/internal/bundle"
	"bobbin/shared/internal/store"
)

// FuzzRequest sends any line to an engine that holds the story.
func FuzzRequest(f *testing.F) {
	r := openRig(f, readStore(f, store.Format))
	story, stored := r.titled(storyTitle).ID, r.closed()
	for _, spec := range api.Methods() {
		f.Add(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":{"thread":%q}}`, spec.Name, story))
	}
	for _, rest := range []string{
		`"turn.send","params":{"thread":"T","text":"Hi","requestId":"r","files":["plan.md"],"tab":{"id":1,"url":"http://a.test"}}`,
		`"turn.edit","params":{"thread":"T","text":"Hi","message":1}`,
		`"threads.rewind","params":{"thread":"T","revision":3,"before":true}`,
		`"threads.update","params":{"thread":"T","title":"\ud800","contextTokens":2048,"spendLimit":1e-9}`,
		`"threads.fork","params":{"thread":"T","revision":9223372036854775807}`,
		`"threads.search","params":{"query":"\"trip* OR","limit":1}`,
		`"messages.list","params":{"thread":"T","before":3,"limit":2}`,
		`"files.write","params":{"thread":"T","path":"a/../b","data":"YQ==","ifDigest":""}`,
		`"files.read","params":{"thread":"T","path":"plan.md","offset":-1}`,
		`"transfers.write","params":{"offset":9223372036854775807,"data":"YQ=="}`,
		`"connections.put","params":{"id":"c","kind":"ollama","baseUrl":"127.0.0.1:1"}`,
		`"spend.get","params":{"days":2,"by":"day"}`,
		`"settings.set","params":` + strings.Repeat("[", api.MaxJSONDepth+1) + strings.Repeat("]", api.MaxJSONDepth+1),
	} {
		f.Add([]byte(`{"jsonrpc":"2.0","id":"a","method":` + strings.Replace(rest, `"T"`, `"`+story+`"`, 1) + "}"))
	}
	for _, line := range []string{"", "null", "[]", "\uFEFF{}\r", `{"jsonrpc":"2.0","id":{},"method":1}`, `{"jsonrpc":"2.0","method":"meta.get"}`} {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		request, response := api.ParseRequest(line)
		if response == nil {
			r := openRig(t, stored)
			if response = request.Answer(t.Context(), r); request.ID == nil {
				same(r, "the response to a notification", response, nil)
				return
			}
			r.wantSound("")
		}
		var answer struct {
			Result json.RawMessage
			Error  *struct{ Data struct{ Kind api.ErrorKind } }
		}
		err := json.Unmarshal(response, &answer)
		if err != nil || bytes.ContainsRune(response, '\n') || (answer.Error == nil) == (answer.Result == nil) || (answer.Error != nil && answer.Error.Data.Kind == api.Internal) {
			t.Fatalf("the response is %s (%v)", response, err)
		}
	})
}

// FuzzImport forges bundles whose digests are right. Each must be refused without a trace, or give a thread that works.
func FuzzImport(f *testing.F) {
	objects, lines := unpack(f, readFile(f, bundleFixture(bundle.Format)))
	for _, damaged := range []bool{false, true} {
		f.Add(lines, damaged)
		all := slices.Collect(bytes.Lines(lines))
		for at := range all {
			if !testing.Short() || at%8 == 0 {
				f.Add(slices.Concat(slices.Concat(all[:at], all[at+1:])...), damaged)
			}
		}
	}
	r := openRig(f, nil)
	do(r, api.ConnectionsPut, storyConnection)
	stored := r.closed()
	f.Fuzz(func(t *testing.T, lines []byte, damaged bool) {
		r := openRig(t, stored)
		imported, err := api.ThreadsImport.Call(t.Context(), r, r.upload(r.pack(objects, lines, damaged)))
		if err != nil {
			if kind := api.KindOf(err); kind != api.Corrupt && kind != api.Limit && kind != api.Invalid {
				t.Fatalf("the import failed with %s: %v", kind, err)
			}
			same(r, "the files", r.threadFiles(), []string{})
			return
		}
		r.wantUsable(imported)
	})
}

// wantUsable goes on with an imported thread, from its head and from each line that it has left.
func (r *rig) wantUsable(imported api.Thread) {
	r.Helper()
	id := imported.ID
	r.wantSound(id)
	do(r, api.ThreadsUpdate, api.UpdateParams{Thread: id, Connection: "main"})
	if status := r.get(id).Status; status == api.StatusRunning || status == api.StatusWaiting || len(r.model.Requests())+len(r.pages.typed) > 0 {
		r.Fatalf("the import is %s, and has made %d requests", status, len(r.model.Requests()))
	}
	_, _, err := r.export(id, api.FormatMarkdown)
	r.must(err)
	for _, line := range append([]api.Line{{Revision: imported.Head}}, do(r, api.ThreadsLines, api.ThreadRef{Thread: id}).Lines...) {
		if do(r, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: line.Revision}).Status == api.StatusInterrupted {
			do(r, api.TurnRetry, api.ResumeParams{Thread: id})
			r.rest(id)
		}
		same(r, "the problem", r.ask(id, "Go on.").Problem, nil)
	}
	do(r, api.ThreadsPrune, api.PruneParams{Thread: id, ForgetLines: true})
	r.wantSound(id)
}
