package simtest

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/model"
)

// smallWindow fills after a few of the simulator's longer messages.
const smallWindow = 3000

// setUp starts the engine on an empty disk, and gives it a connection and settings.
func (s *sim) setUp() {
	s.start()
	insist(s, api.ConnectionsPut, api.Connection{ID: "main", Kind: api.KindChat, BaseURL: "http://127.0.0.1/v1"})
	insist(s, api.SettingsSet, api.SettingsChange{ResendUnknown: &s.rules.ResendUnknown, PageAct: new(true)})
}

func (s *sim) window() int64 {
	if s.rules.Summarises {
		return smallWindow
	}
	return 0
}

// padded is a word as a message, long enough to fill a small window soon.
func (s *sim) padded(word string) string {
	if s.rules.Summarises {
		return word + strings.Repeat(" and so on", 60)
	}
	return word
}

// acted tells the model how the engine took an action, and reports whether it was acknowledged.
func (s *sim) acted(t *thread, what string, err error, action model.Action) bool {
	s.log("%s: %s: %s", t.title, what, api.KindOf(err))
	t.shown = false
	switch {
	case err == nil:
		s.counts["actions acknowledged"]++
		t.owed = true
		s.must(t.belief.Acknowledged(action))
	case api.KindOf(err) == api.Conflict && !s.down():
		s.counts["actions refused"]++
		s.must(t.belief.Refused(action))
	default:
		s.counts["actions cut off"]++
		if t.belief.Unacknowledged(action); what == "stop" {
			t.belief.Stopping()
		}
	}
	if s.settle(); err == nil {
		s.acknowledged()
		s.settle()
	}
	return err == nil
}

// added takes in a call that makes a thread, which may exist even if the call failed.
func (s *sim) added(t *thread, states []model.Thread, made api.Thread, err error) {
	s.log("%s: made as %q: %s", t.title, made.ID, api.KindOf(err))
	if api.KindOf(err) == api.Conflict {
		s.failf("%s was refused: %w", t.title, err)
	}
	t.id, t.owed, t.belief.States = made.ID, err == nil, states
	t.belief.Pass(s.clock.millis())
	s.threads = append(s.threads, t)
	s.settle()
}

func (s *sim) create() {
	t := &thread{title: s.name("t")}
	made, err := call(s, api.ThreadsCreate, api.CreateParams{Connection: "main", Model: t.title, Title: t.title, ContextTokens: s.window()})
	if t.routed = err == nil; t.routed {
		s.world.route(t.title, made.ID)
	}
	s.added(t, []model.Thread{model.New(s.rules)}, made, err)
}

func (s *sim) route(t *thread) {
	s.world.route(t.title, t.id)
	_, err := call(s, api.ThreadsUpdate, api.UpdateParams{Thread: t.id, Model: t.title, ContextTokens: new(s.window())})
	t.routed = s.acted(t, "change the model", err, model.Nothing)
}

func (s *sim) send(t *thread, text, request string) bool {
	_, err := call(s, api.TurnSend, api.SendParams{Thread: t.id, Text: s.padded(text), RequestID: request})
	return s.acted(t, "send "+text+" "+request, err, model.Send(text, request, model.Nothing))
}

func (s *sim) edit(t *thread, at landing, text, request string) {
	_, err := call(s, api.TurnEdit, api.EditParams{Message: at.prompt, SendParams: api.SendParams{Thread: t.id, Text: s.padded(text), RequestID: request}})
	s.acted(t, "edit message "+strconv.FormatInt(at.prompt, 10)+" to "+text, err, model.Send(text, request, model.Rewind(at.before())))
}

func (s *sim) stop(t *thread) {
	_, err := call(s, api.TurnStop, api.ThreadRef{Thread: t.id})
	s.acted(t, "stop", err, model.Stop)
}

func (s *sim) retry(t *thread) {
	_, err := call(s, api.TurnRetry, api.ResumeParams{Thread: t.id})
	s.acted(t, "retry", err, model.Retry)
}

func (s *sim) proceed(t *thread) {
	_, err := call(s, api.TurnContinue, api.ResumeParams{Thread: t.id})
	s.acted(t, "continue", err, model.Continue)
}

// answer answers the question that the thread last showed, which may be stale.
func (s *sim) answer(t *thread, allow bool) {
	question := t.view.Question
	asker, err := strconv.Atoi(question.Token)
	s.must(err)
	_, err = call(s, api.TurnAnswer, api.AnswerParams{Thread: t.id, Question: question.ID, Allow: allow})
	s.acted(t, "answer "+strconv.FormatBool(allow), err, model.Answer(asker, allow))
}

func (s *sim) takeBack(t *thread) {
	taken, err := call(s, api.TurnTakeBack, api.TakeBackParams{Thread: t.id})
	s.acted(t, "take back", err, model.TakeBack(strings.Join(word.FindAllString(taken.Text, -1), "\n\n")))
}

func (s *sim) rewind(t *thread, to landing) {
	_, err := call(s, api.ThreadsRewind, api.RewindParams{Thread: t.id, Revision: to.revision})
	s.acted(t, "rewind to "+strconv.FormatInt(to.revision, 10), err, model.Rewind(to.points))
}

func (s *sim) write(t *thread, path string, content []byte) bool {
	quiet := s.rules.Summarises // The reference does not know when a summary is half made, which holds a note back.
	_, err := call(s, api.FilesWrite, api.WriteParams{Thread: t.id, Path: path, Data: &content, Quiet: quiet})
	return s.acted(t, "write "+path, err, model.Write(path, digest(content), quiet))
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// prune must change nothing that the model knows of, however far it gets.
func (s *sim) prune(t *thread, forgetLines bool) {
	_, err := call(s, api.ThreadsPrune, api.PruneParams{Thread: t.id, ForgetLines: forgetLines})
	s.log("%s: prune, forgetting lines: %t: %s", t.title, forgetLines, api.KindOf(err))
	if t.shown = false; forgetLines && api.KindOf(err) != api.Conflict {
		t.landings = nil
	}
	s.settle()
}

func (s *sim) fork(from *thread, at landing) {
	t := &thread{title: s.name("t")}
	s.log("%s: fork at %d", from.title, at.revision)
	states := model.Fork(from.belief.States, at.points)
	made, err := call(s, api.ThreadsFork, api.ForkParams{Thread: from.id, Revision: at.revision, Title: t.title})
	s.added(t, states, made, err)
}

// transfer exports a thread that has just been shown, and imports the bundle.
func (s *sim) transfer(from *thread) {
	s.log("%s: export and import", from.title)
	download, err := call(s, api.ThreadsExport, api.ExportParams{Thread: from.id})
	s.must(err)
	part, err := call(s, api.TransfersRead, api.TransferRead{Transfer: download.Transfer})
	if s.must(err); !part.Done || part.Warning != "" {
		s.failf("the export of %s is not whole: %s", from.title, part.Warning)
	}
	upload, err := call(s, api.TransfersWrite, api.TransferWrite{Data: part.Data})
	if err != nil {
		s.settle()
		return
	}
	made, err := call(s, api.ThreadsImport, api.ImportParams{Transfer: upload.Transfer})
	s.added(&thread{title: s.name("t")}, model.Import(from.belief.States), made, err)
}

func (s *sim) remove(t *thread) {
	_, err := call(s, api.ThreadsDelete, api.ThreadRef{Thread: t.id})
	s.log("%s: delete: %s", t.title, api.KindOf(err))
	t.owed, t.listedAt = false, 0
	if s.settle(); err == nil {
		s.forget(t)
		s.deleted = append(s.deleted, t.id)
	}
}
