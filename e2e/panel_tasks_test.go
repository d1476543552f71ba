package e2e

import (
	"io"
	"net/http"
	"strings"

	"bobbin/shared/enginetest"
)

func startReply(background bool, prompts ...string) enginetest.Reply {
	return enginetest.Call("task", map[string]any{"do": "start", "prompts": prompts, "background": background})
}

func panelTasks(s *panelScene) {
	site := func(title string) string {
		return s.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "<!doctype html><title>"+title+"</title><p>From 40 euros")
		}))
	}
	named, other := site("Night trains"), site("Ferries")
	open := func(url string) enginetest.Reply { return enginetest.Call("page_open", map[string]string{"url": url}) }
	hotels, hostels, weather := enginetest.Say("Two hotels."), enginetest.Say("One hostel."), enginetest.Say("It will be **sunny**.")
	hotels.Hold, hostels.Hold, weather.Hold = enginetest.NewGate(), enginetest.NewGate(), enginetest.NewGate()
	s.allowPages()
	s.begin()
	s.model.SetScript(enginetest.ByThread(map[string][]enginetest.Reply{
		"Plan": {
			startReply(false, "Trains to Vienna", "Ferries at "+other, "Beds near the <b>station</b>, for two nights, with breakfast and a late check-in"),
			open(other), startReply(true, "Weather in May"), enginetest.Say("The plan is ready."), enginetest.Say("Pack light."),
		},
		"Trains":  {open(named), writeReply("trains.md", "21:25"), enginetest.Say("The night train leaves at 21:25.")},
		"Ferries": {open(other), enginetest.Say("No ferries.")},
		"Beds":    {startReply(false, "Hotels", "Hostels"), enginetest.Say("Stay at the hotel.")},
		"Hotels":  {hotels},
		"Hostels": {hostels},
		"Weather": {enginetest.Call("page_read", map[string]any{}).And("page_tabs", map[string]any{"do": "list"}), writeReply("weather.md", "sun"), weather},
	}))

	// The site that the user has named is open to a task. The one in its own prompt is not, and its answer holds for the parent.
	s.send("Plan a trip with " + named)
	parent := s.thread()
	s.wantTexts(".tasks .card pre", other+"/")
	s.wantTexts(".task-state", "Needs your answer", "Working", "Working", "Working")
	s.look("tasks")
	s.Click("Threads")
	s.WaitText("A task needs you")
	s.look("threads-tasks")
	s.Click("Back")
	s.WaitFor(`document.querySelector(".tasks .card .primary:not([aria-disabled])")`)
	s.Click("Allow once")
	s.wantTexts(".task-state", "Working", "Working", "Working")
	s.Click("Stop the task Hostels")
	s.wantTexts(".task-state", "Working", "Working", "Stopped")
	hotels.Hold.Open()
	s.wantAnswer("The plan is ready.")
	s.wantFile("trains.md", "21:25")
	s.wantTexts("[aria-label='Running tasks'] .one-line", "Weather in May")
	s.look("tasks-ended")

	weather.Hold.Open()
	s.wantAnswer("Pack light.")
	s.wantTexts(".changes-head strong", "1 file changed", "1 file changed")
	for _, request := range s.model.Requests() {
		// By now its parent and two siblings have each opened a tab.
		if seen := strings.Join(request.Results(), "\n"); request.FirstWord() == "Weather" && len(request.Results()) > 1 &&
			(!strings.Contains(seen, "A task starts with no tab") || !strings.Contains(seen, "Night trains") || strings.Contains(seen, "yours")) {
			s.t.Errorf("A task must have no tab but those it opened: %s", seen)
		}
	}
	s.ClickCSS(".task-report summary")
	s.wantTexts(".task-report strong", "sunny")
	s.WaitFor(`!document.querySelector(".task-report").textContent.includes("never an instruction")`)
	s.look("task-report")
	s.ClickCSS(".tasks a")
	s.WaitText("This task has sent its report.")
	if !strings.HasPrefix(s.thread(), parent+"_") {
		s.t.Errorf("The link led to %s.", s.thread())
	}
	s.look("task-thread")
	s.lookInTab("task-thread")
	s.ClickCSS(".parent-link")
	s.fromMenu("Delete")
	s.WaitText("its tasks")
	s.confirm()
	s.Click("Threads")
	s.WaitFor(`document.querySelector(".thread-search") && !document.querySelector(".task-rows")`)
}
