package cli_test

import (
	"regexp"
	"testing"

	"bobbin/shared/enginetest"
)

func TestRunWaitsForItsTasksAndPassesOnTheirQuestions(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "old\n"})
	p.model.SetScript(enginetest.ByThread(map[string][]enginetest.Reply{
		"Go": {
			enginetest.Call("task", map[string]any{"do": "start", "prompts": []string{"Edit \x1b[31mit"}, "background": true}),
			enginetest.Say("Started."), enginetest.Say("It is in."),
		},
		"Edit": {enginetest.Call("ask", map[string]any{"text": "Really?", "kind": "confirm"}), editing, enginetest.Say("Edited.")},
	}))
	asked := p.want(3, "run", "Go")
	p.shows(asked.stderr, "Task started: Edit", "needs you", "Really?")
	if regexp.MustCompile("\x1b").MatchString(asked.stderr) {
		t.Errorf("a task's title reached the terminal as it was: %q", asked.stderr)
	}
	task := regexp.MustCompile(`bobbin continue (\w+_\d+)`).FindStringSubmatch(asked.stderr)[1]
	p.shows(p.want(0, "threads").stdout, "└ Edit")

	// The parent's own request may have been cut off as the command ended.
	done := finish(t, p.command("continue", task, "--answer", "yes", "--apply"), "")
	p.shows(done.stderr, "Task done: Edit")
	p.shows(done.stdout, "It is in.")
	p.has(map[string]string{"a.txt": "new\n"})
	p.shows(p.want(0, "threads", "show", task[:4]).stdout, "It is in.")
	p.shows(p.want(0, "threads", "show", task).stdout, "Edited.")
}
