package engine_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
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

var jsonValue = regexp.MustCompile(`:(-?[\d.e-]+|"[^"\\]*"|true)`)

// tamper edits records, four bytes to an edit. It keeps them valid JSON, which a change of random bytes seldom does.
func tamper(original, edits []byte) []byte {
	lines := slices.Collect(bytes.Lines(original))
	values := jsonValue.FindAll(original, -1)
	for edit := range slices.Chunk(edits[:min(len(edits), 64)/4*4], 4) {
		at, choice := int(edit[0])%len(lines), int(edit[3])
		places := jsonValue.FindAllIndex(lines[at], -1)
		switch how := edit[1] % 16; {
		case how == 0 || len(places) == 0:
			lines[at] = nil
		case how == 1:
			lines = slices.Insert(lines, choice%len(lines), lines[at])
		case how == 2:
			lines[at], lines[choice%len(lines)] = lines[choice%len(lines)], lines[at]
		default:
			place := places[int(edit[2])%len(places)]
			value := values[(int(edit[1])<<8|choice)%len(values)]
			if lines[at][place[0]+1] != '"' {
				value = fmt.Append([]byte(":"), []int64{-1, 1 << 48, math.MaxInt64, int64(choice % 20), int64(choice % 4)}[min(int(how-3), 3+choice%2)])
			}
			lines[at] = slices.Concat(lines[at][:place[0]], value, lines[at][place[1]:])
		}
	}
	return slices.Concat(lines...)
}

// FuzzImport forges bundles whose digests are right. Each must be refused without a trace, or give a thread that works.
func FuzzImport(f *testing.F) {
	objects, lines := unpack(f, readFile(f, bundleFixture(bundle.Format)))
	random, seeds := rand.NewChaCha8([32]byte{}), 100
	if testing.Short() {
		seeds = 8
	}
	for seed := range seeds {
		edits := make([]byte, 4+seed%3*4)
		_, _ = random.Read(edits)
		f.Add(edits, seed%2 == 0)
	}
	r := openRig(f, nil)
	do(r, api.ConnectionsPut, storyConnection)
	stored := r.closed()
	f.Fuzz(func(t *testing.T, edits []byte, damaged bool) {
		r := openRig(t, stored)
		imported, err := api.ThreadsImport.Call(t.Context(), r, r.upload(r.pack(objects, tamper(lines, edits), damaged)))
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
