package companion_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/internal/modelserver"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
	"bobbin/shared/transcript"
)

// shell is a thread whose model runs the commands that a test gives it.
type shell struct {
	client
	id    string
	model *enginetest.Model
}

// runner is a client of the same host that can only run commands.
func (c client) runner() client { return c.client("--runner") }

func (c client) shell() shell {
	s := shell{client: c, model: enginetest.NewModel(nil)}
	address := modelserver.Serve(c.t, s.model)
	connection := call(c, api.ConnectionsPut, api.Connection{ID: "at" + address[strings.LastIndex(address, ":")+1:], Kind: api.KindChat, BaseURL: address + "/v1"})
	s.id = call(c, api.ThreadsCreate, api.CreateParams{Connection: connection.ID, Model: enginetest.ModelName, Title: "Commands", ContextTokens: 1 << 20}).ID
	return s
}

func (s shell) ref() api.ThreadRef { return api.ThreadRef{Thread: s.id} }

func soon(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(3 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func (s shell) begin(arguments map[string]any) {
	s.model.SetScript(enginetest.Sequence(enginetest.Call("bash", arguments), enginetest.Say("Done.")))
	call(s.client, api.TurnSend, api.SendParams{Thread: s.id, Text: "Go."})
}

func (s shell) rest(want api.Status) (thread api.Thread) {
	s.t.Helper()
	soon(s.t, "the turn's end", func() bool {
		thread = call(s.client, api.ThreadsGet, s.ref())
		return thread.Status != api.StatusRunning
	})
	if thread.Status != want {
		s.t.Fatalf("the thread is %s, want %s: %s", thread.Status, want, thread.Reason)
	}
	return thread
}

func (s shell) result() (text string) {
	s.t.Helper()
	for _, message := range call(s.client, api.MessagesList, api.MessagesParams{Thread: s.id, Limit: 4}).Messages {
		if message.Role == transcript.RoleTool {
			text = message.Blocks[0].Text
		}
	}
	return text
}

func (s shell) bash(command string) string {
	s.t.Helper()
	s.begin(map[string]any{"command": command})
	s.rest(api.StatusIdle)
	return s.result()
}

// job starts one, and waits for it to print "up".
func (s shell) job(command string) api.Job {
	s.t.Helper()
	s.begin(map[string]any{"command": command, "background": true})
	s.rest(api.StatusIdle)
	job := call(s.client, api.JobsList, s.ref()).Jobs[0]
	s.awaitOutput(job.Source, "up")
	return job
}

// running starts a command, and waits for it to print "up".
func (s shell) running(command string) {
	s.t.Helper()
	s.begin(map[string]any{"command": command})
	var activity *api.Activity
	soon(s.t, "the command", func() bool {
		activity = call(s.client, api.ThreadsGet, s.ref()).Activity
		return activity != nil && activity.Kind == api.ActivityTool && activity.Attempt != ""
	})
	s.awaitOutput(activity.Attempt, "up")
}

func (s shell) awaitOutput(source, text string) {
	s.t.Helper()
	soon(s.t, "the output "+text, func() bool {
		read, _ := api.OutputRead.Call(s.t.Context(), s, api.OutputParams{Thread: s.id, Source: source})
		return strings.Contains(string(read.Data), text)
	})
}

func (s shell) write(path, content string) {
	s.t.Helper()
	call(s.client, api.FilesWrite, api.WriteParams{Thread: s.id, Path: path, Data: new([]byte(content))})
}

func (s shell) read(path string) string {
	s.t.Helper()
	return string(call(s.client, api.FilesRead, api.ReadParams{Thread: s.id, Path: path}).Data)
}

// described is what the model was last told of bash.
func (s shell) described() string {
	requests := s.model.Requests()
	offered := requests[len(requests)-1].Tools
	return offered[slices.IndexFunc(offered, func(tool transcript.ToolSpec) bool { return tool.Name == "bash" })].Description
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000q", part, text)
		}
	}
}

func wantRefusal[P, R any](c client, kind api.ErrorKind, method api.Method[P, R], params P, part string) {
	c.t.Helper()
	if _, err := method.Call(c.t.Context(), c, params); api.KindOf(err) != kind || !strings.Contains(err.Error(), part) {
		c.t.Errorf("%s with %+v gives %v, want %s: %s", method.Name, params, err, kind, part)
	}
}
