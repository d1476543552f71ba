package enginetest

import (
	"slices"
	"strings"

	"bobbin/shared/api"
)

type scripts = map[string][]Reply

// family starts a thread whose first message will be "Go.", on a model that also answers its tasks.
func (t *trial) family(replies scripts) subject {
	t.Helper()
	return t.threadOn(api.KindChat, NewModel(ByThread(replies)), 0)
}

func startTasks(prompts ...string) Reply {
	return Call("task", object{"do": "start", "prompts": prompts})
}

func startInBackground(prompts ...string) Reply {
	return Call("task", object{"do": "start", "prompts": prompts, "background": true})
}

func (s subject) tasks() []api.ThreadSummary {
	s.t.Helper()
	return slices.DeleteFunc(do(s.t, api.ThreadsList, api.Empty{}).Threads, func(each api.ThreadSummary) bool { return !api.IsBelow(each.ID, s.id) })
}

// task waits for the task with a title to be listed, at any depth.
func (s subject) task(title string) subject {
	s.t.Helper()
	task := subject{t: s.t, model: s.model}
	s.t.eventually("the task "+title, func() bool {
		for _, each := range s.tasks() {
			if each.Title == title {
				task.id = each.ID
			}
		}
		return task.id != ""
	})
	return task
}

func (s subject) number() int64 {
	_, number := api.ParentOf(s.id)
	return number
}

// settleAll waits until the thread has every report and does not run, which must leave it with that status.
func (s subject) settleAll(status api.Status) {
	s.t.Helper()
	s.t.eventually("every report", func() bool { return len(s.get().Tasks) == 0 })
	s.settle(status)
}

func (s subject) requestsOf(word string) []Request {
	return slices.DeleteFunc(s.model.Requests(), func(request Request) bool { return request.FirstWord() != word })
}

// heard is all that the model was sent in its last request for the thread that began with a word.
func (s subject) heard(word string) string {
	requests := s.requestsOf(word)
	return requests[len(requests)-1].allText()
}

func (s subject) wantHeardOnce(parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if heard := s.heard("Go."); strings.Count(heard, part) != 1 {
			s.t.Fatalf("%q must be once in %q", part, heard)
		}
	}
}
