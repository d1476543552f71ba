package simtest

import (
	"slices"

	"bobbin/shared/api"
	"bobbin/shared/internal/simtest/model"
	"bobbin/shared/transcript"
)

// thread is what the simulator knows of one thread.
type thread struct {
	title string
	// id is empty until the engine has named it.
	id     string
	belief model.Belief
	// owed means that the engine has acknowledged the thread, and has not been asked to delete it.
	owed bool
	// listedAt is the start of the engine, counted from 1, that last listed it.
	listedAt int
	// request is the request id that it was last sent.
	request string
	// routed means that it has a model name of its own, by which the world knows its requests.
	routed bool
	// view is how it last looked, and shown means that nothing has happened to it since.
	view     api.Thread
	line     []model.Entry
	shown    bool
	landings []landing
}

// landing is a revision that the thread can be rewound to, with the model's name for it.
type landing struct {
	revision int64
	// prompt is the id of the user's message that the revision added, if it added one.
	prompt int64
	points []*model.Point
}

func (l landing) before() (points []*model.Point) {
	for _, point := range l.points {
		points = append(points, point.Before())
	}
	return points
}

func (s *sim) thread(id string) *thread {
	at := slices.IndexFunc(s.threads, func(t *thread) bool { return t.id == id })
	if at < 0 {
		s.failf("an effect ran for %q, which is deleted or was never made", id)
	}
	return s.threads[at]
}

func (s *sim) forget(gone *thread) {
	s.threads = slices.DeleteFunc(s.threads, func(t *thread) bool { return t == gone })
}

// needsList reports whether it is in doubt that some thread exists.
func (s *sim) needsList() bool {
	return slices.ContainsFunc(s.threads, func(t *thread) bool { return !t.owed && t.listedAt != s.counts["crashes"]+1 })
}

// list holds threads.list to the threads that must exist and those that may, and reports whether it could.
func (s *sim) list() (listed []api.ThreadSummary, ok bool) {
	crashes := s.counts["crashes"]
	result, err := call(s, api.ThreadsList, api.Empty{})
	if s.settle(); err != nil || crashes != s.counts["crashes"] {
		return nil, false
	}
	for _, row := range result.Threads {
		// A call that was cut off never named its thread, and the list is read before the next such call.
		at := slices.IndexFunc(s.threads, func(t *thread) bool { return t.id == row.ID || t.id == "" })
		if at < 0 || slices.Contains(s.deleted, row.ID) {
			s.failf("a thread is listed that is deleted or was never made: %+v", row)
		}
		s.threads[at].id, s.threads[at].listedAt = row.ID, crashes+1
	}
	for _, t := range slices.Clone(s.threads) {
		switch {
		case slices.ContainsFunc(result.Threads, func(row api.ThreadSummary) bool { return row.ID == t.id }):
		case t.owed:
			s.failf("%s: the thread %s is gone", lost, t.title)
		default:
			s.forget(t)
		}
	}
	return result.Threads, true
}

const lost = "something acknowledged was lost"

// look holds what the API shows of a thread to the model, unless its store is failing.
func (s *sim) look(t *thread) {
	crashes, ref := s.counts["crashes"], api.ThreadRef{Thread: t.id}
	view, err := call(s, api.ThreadsGet, ref)
	if s.settle(); err != nil || crashes != s.counts["crashes"] {
		return
	}
	if t.view = view; view.Problem != nil {
		if view.Problem.Kind != api.Unavailable {
			s.failf("%s has a problem that no fault explains (%s): %w", t.title, view.Problem.Kind, view.Problem)
		}
		return
	}
	page, err := call(s, api.MessagesList, api.MessagesParams{Thread: t.id, Limit: 1000})
	s.must(err)
	files, err := call(s, api.FilesList, api.FilesParams{Thread: t.id})
	s.must(err)
	messages := slices.DeleteFunc(page.Messages, func(m transcript.Message) bool { return m.Role == transcript.RoleSummary })
	seen := modelView(view, messages, files.Files)
	for _, e := range s.flights {
		if e.thread == t.id {
			seen.Flight = e.ID
		}
	}
	s.log("%s: is %s at revision %d, with %d messages", t.title, view.Status, view.Head, len(messages))
	s.must(t.belief.Shown(seen))
	s.counts["states compared"]++
	if t.line, t.shown = seen.Line, true; t.belief.Durable() {
		t.noteLandings(messages, s.random.IntN(max(1, len(messages))))
	}
}

func modelView(view api.Thread, messages []transcript.Message, files []api.FileInfo) model.View {
	seen := model.View{Status: string(view.Status), Files: map[string]string{}}
	if view.Activity != nil {
		seen.Wait = view.Activity.Wait
	}
	for _, queued := range view.Queue {
		seen.Queue = append(seen.Queue, word.FindString(queued.Text))
	}
	for _, file := range files {
		seen.Files[file.Path] = file.Digest
	}
	for _, message := range messages {
		entry := model.Entry{Role: string(message.Role), Text: word.FindString(message.Text())}
		if message.Partial {
			entry.Outcome = model.Partial
		} else if message.Role == transcript.RoleTool {
			entry.Outcome = string(message.Blocks[0].Result.Outcome)
		}
		seen.Line = append(seen.Line, entry)
	}
	return seen
}

// noteLandings remembers the head, and the revision of one message.
func (t *thread) noteLandings(messages []transcript.Message, index int) {
	head := landing{revision: t.view.Head, points: t.belief.Heads()}
	if t.landings = append(t.landings, head); len(messages) == 0 {
		return
	}
	added := landing{revision: messages[index].Revision}
	if messages[index].Role == transcript.RoleUser {
		added.prompt = messages[index].ID
	}
	for _, point := range head.points {
		added.points = append(added.points, point.Adding(index))
	}
	t.landings = append(t.landings, added)
}
