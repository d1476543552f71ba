package enginetest

import (
	"slices"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/transcript"
)

// subject is a thread under test, with the model behind it.
type subject struct {
	t     *trial
	id    string
	model *Model
}

// thread starts a thread on a chat model that gives the replies in order.
func (t *trial) thread(replies ...Reply) subject {
	t.Helper()
	return t.threadOn(api.KindChat, NewModel(Sequence(replies...)), 0)
}

func (t *trial) threadOn(kind api.ConnectionKind, model *Model, window int64) subject {
	t.Helper()
	return t.threadAt(t.connect(kind, model), model, window)
}

func (t *trial) threadAt(connection api.Connection, model *Model, window int64) subject {
	t.Helper()
	created := do(t, api.ThreadsCreate, api.CreateParams{Connection: connection.ID, Model: ModelName, ContextTokens: window})
	return subject{t: t, id: created.ID, model: model}
}

func (s subject) ref() api.ThreadRef { return api.ThreadRef{Thread: s.id} }

func (s subject) resume() api.ResumeParams { return api.ResumeParams{Thread: s.id} }

func (s subject) get() api.Thread {
	s.t.Helper()
	return do(s.t, api.ThreadsGet, s.ref())
}

func (s subject) send(text string) api.Thread {
	s.t.Helper()
	return do(s.t, api.TurnSend, api.SendParams{Thread: s.id, Text: text})
}

// sendUntil sends a message and waits for the model's reply to come to gate.
func (s subject) sendUntil(text string, gate *Gate) {
	s.t.Helper()
	s.send(text)
	s.t.await("the model to be asked", gate.Reached())
}

// ask plays a whole turn.
func (s subject) ask(text string) api.Thread {
	s.t.Helper()
	s.send(text)
	return s.settle(api.StatusIdle)
}

// settle waits until the thread stops running, which must leave it with that status.
func (s subject) settle(status api.Status) api.Thread {
	s.t.Helper()
	var thread api.Thread
	s.t.eventually("the turn to end", func() bool {
		thread = s.get()
		return thread.Status != api.StatusRunning
	})
	if thread.Status != status {
		s.t.Fatalf("the thread is %s (%s), want %s", thread.Status, thread.Reason, status)
	}
	return thread
}

func (s subject) awaitStreamed(text string) api.Activity {
	s.t.Helper()
	return s.awaitActivity("the streamed text", func(activity api.Activity) bool { return activity.Text == text })
}

func (s subject) awaitWait() api.Activity {
	s.t.Helper()
	return s.awaitActivity("a wait", func(activity api.Activity) bool { return activity.Kind == api.ActivityWait })
}

func (s subject) awaitActivity(what string, matches func(api.Activity) bool) api.Activity {
	s.t.Helper()
	var thread api.Thread
	s.t.eventually(what, func() bool {
		if thread = s.get(); thread.Status != api.StatusRunning {
			s.t.Fatalf("the thread is %s (%s) before %s", thread.Status, thread.Reason, what)
		}
		return thread.Activity != nil && matches(*thread.Activity)
	})
	return *thread.Activity
}

func (s subject) messages() []transcript.Message {
	s.t.Helper()
	return do(s.t, api.MessagesList, api.MessagesParams{Thread: s.id, Limit: 1000}).Messages
}

// wantLine checks the transcript, with each message written as by outline.
func (s subject) wantLine(want ...string) {
	s.t.Helper()
	var got []string
	for _, message := range s.messages() {
		got = append(got, outline(message))
	}
	same(s.t, "the transcript", got, want)
}

// outline is a message in brief, such as "user: Hi", "assistant: write()" or "tool: ok".
func outline(message transcript.Message) string {
	words := []string{string(message.Role) + ":"}
	if message.Partial {
		words[0] = "partial:"
	}
	for _, block := range message.Blocks {
		switch {
		case block.Call != nil:
			words = append(words, block.Call.Name+"()")
		case block.Result != nil:
			words = append(words, string(block.Result.Outcome))
		case block.Type == transcript.BlockText && message.Role != transcript.RoleNote:
			words = append(words, block.Text)
		}
	}
	return strings.Join(words, " ")
}

// wantRequests checks how many requests the model has had, and returns the last.
func (s subject) wantRequests(count int) Request {
	s.t.Helper()
	requests := s.model.Requests()
	same(s.t, "the number of model requests", len(requests), count)
	if count == 0 {
		return Request{}
	}
	return requests[count-1]
}

func (s subject) lastRequest() Request {
	s.t.Helper()
	return s.wantRequests(len(s.model.Requests()))
}

// fork is a copy of the thread at its head, on the same model.
func (s subject) fork() subject {
	s.t.Helper()
	s.id = do(s.t, api.ThreadsFork, api.ForkParams{Thread: s.id}).ID
	return s
}

func (s subject) write(path, content string) api.FileInfo {
	s.t.Helper()
	return do(s.t, api.FilesWrite, api.WriteParams{Thread: s.id, Path: path, Data: new([]byte(content))})
}

// wantFiles checks the whole workspace, given as paths and contents in turn.
func (s subject) wantFiles(pairs ...string) {
	s.t.Helper()
	var got []string
	for _, file := range do(s.t, api.FilesList, api.FilesParams{Thread: s.id}).Files {
		got = append(got, file.Path, string(do(s.t, api.FilesRead, api.ReadParams{Thread: s.id, Path: file.Path}).Data))
	}
	same(s.t, "the files", got, pairs)
}

func (s subject) events(kind api.EventType) []api.Event {
	return slices.DeleteFunc(s.t.session.Events(), func(event api.Event) bool { return event.Thread != s.id || event.Type != kind })
}

func (s subject) awaitEvent(kind api.EventType) {
	s.t.Helper()
	s.t.eventually("the event "+string(kind), func() bool { return len(s.events(kind)) > 0 })
}

func callWrite(path, content string) Reply {
	return Call("write", object{"path": path, "content": content})
}

func heldAt(gate *Gate, reply Reply) Reply {
	reply.Hold = gate
	return reply
}

// echo answers each message with its first word.
func echo(request Request) Reply { return Say(strings.Fields(request.Prompt())[0]) }
