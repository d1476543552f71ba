package tools

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"bobbin/shared/transcript"
)

// rechecker is an App that wants each call to come out of Recheck as it went in.
type rechecker struct {
	t     *testing.T
	calls int
}

func (r *rechecker) Call(name string, args any) transcript.Report {
	r.calls++
	sent, _ := json.Marshal(args)
	checked, err := Recheck(name, sent)
	var before, after any
	if json.Unmarshal(sent, &before) != nil || json.Unmarshal(checked, &after) != nil || !reflect.DeepEqual(before, after) {
		r.t.Errorf("%s %s becomes %s, %v", name, sent, checked, err)
	}
	return transcript.Reportf(transcript.OutcomeOK, "Done.")
}

func (r *rechecker) Step(_, name string, args any) transcript.Report { return r.Call(name, args) }
func (*rechecker) Load(path string) ([]byte, error)                  { return []byte("in " + path), nil }
func (*rechecker) Budget() int                                       { return 20_000 }

func TestRecheckKeepsWhatAnEngineSends(t *testing.T) {
	app := &rechecker{t: t}
	calls := [][2]string{
		{"page_open", `{"url":"https://example.org/","view":"text"}`}, {"page_read", `{"from":40,"maxChars":9000}`}, {"page_read", `{"view":"html","from":2}`},
		{"page_tabs", `{"do":"close","tab":3}`}, {"page_screenshot", `{"ref":"[e4]"}`}, {"page_log", `{"request":2}`},
		{"page_handover", `{"reason":"Sign in"}`}, {"web_search", `{"query":"é"}`}, {"preview", `{"path":"a/b.html"}`},
		{"page_act", `{"tab":2,"steps":[{"do":"click","x":0,"y":1},{"do":"type","ref":"e1","text":""},{"do":"check","ref":"e1","checked":false},
			{"do":"upload","ref":"e2","paths":["a/b.csv","c"]},{"do":"download","url":"/x"},{"do":"dialog","accept":false},{"do":"scroll"}]}`},
	}
	for _, call := range calls {
		tool, _ := Find(call[0])
		tool.Outside(app, call[1])
	}
	readPDF(app, readArgs{Path: "a.pdf", From: 1})
	if want := len(calls) + 7; app.calls != want {
		t.Errorf("%d calls were made, want %d.", app.calls, want)
	}
}

func TestRecheckRefusesWhatNoEngineSends(t *testing.T) {
	const room = `"room":{"chars":1,"bytes":1}`
	for _, c := range [][3]string{
		{"page_open", `{"url":"chrome://settings",` + room + `}`, "not a web address"},
		{"page_open", `{"url":"https://example.org","passwords":[],` + room + `}`, "unknown field"},
		{"page_read", `[]`, "not those of a page tool"},
		{"page_act", `{"step":{"do":"script"},` + room + `}`, "no \"script\" step"},
		{"page_act", `{"step":{"do":"download","url":"file:///a"},` + room + `}`, "not a web address"},
		{"page_act", `{"step":{"do":"upload","ref":"e1","paths":["a"]},` + room + `}`, "with its files"},
		{"bash", `{"command":"true"}`, "no page tool"},
	} {
		if _, err := Recheck(c[0], json.RawMessage(c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s %s gives %v, want %q.", c[0], c[1], err, c[2])
		}
	}
}
