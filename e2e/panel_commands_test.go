package e2e

import (
	"strings"

	"github.com/chromedp/chromedp"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func (s *panelScene) wantOnTerminal(text string) {
	s.t.Helper()
	s.WaitFor(`document.querySelector(".xterm-rows")?.innerText.replaceAll("\u00a0", " ").includes(` + browser.Literal(text) + `)`)
}

func (s *panelScene) typeLine(line string) {
	s.Press(line)
	s.PressEnter()
}

func panelTerminal(s *panelScene) {
	s.open("#/new")
	s.look("first-run")
	s.Click("Try the Linux terminal first")
	s.wantOnTerminal("/workspace $")
	s.typeLine(`mkdir src; printf '\e[32m<b>%s</b>\e[0m\n' $((6*7)) | tee n.txt; ls`)
	s.wantOnTerminal("<b>42</b>\nn.txt  src\n/workspace $")
	s.wantFile("n.txt", "\x1b[32m<b>42</b>\x1b[0m\n")
	s.look("terminal")

	s.typeLine("cd src; read -p $((7*7))")
	s.wantOnTerminal("49")
	s.Press("c", chromedp.ModifierCtrl)
	s.wantOnTerminal("/workspace/src $")
	s.Click("Back")
	s.WaitText("work without one")
	s.look("no-model")
	s.fromMenu("Terminal")
	s.wantOnTerminal("/workspace/src $")
	s.typeLine("exit")
	s.Click("Start again")
	s.WaitFor(`document.querySelector(".xterm-rows").innerText.replaceAll("\u00a0", " ").trim() === "/workspace $"`)
	s.Click("End the shell")
	s.WaitText("The shell has ended.")
}

const (
	totalScript = `import csv

def total(rows):
    return sum(float(row["price"]) for row in rows)

if __name__ == "__main__":
    with open("sales.csv", encoding="utf-8-sig", newline="") as file:
        print(total(csv.DictReader(file)))
`
	totalTest = `import unittest
from total import total

class Total(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(total([{"price": "1.5"}, {"price": "2"}]), 3.5)
`
)

func bashReply(command string) enginetest.Reply {
	return enginetest.Call("bash", map[string]string{"command": command})
}

func panelCommands(s *panelScene) {
	s.begin(enginetest.Say("Send the file."))
	s.ask("I have sales to add up.", "Send the file.")
	thread := s.thread()
	browser.Call(s.engine, api.FilesWrite, api.WriteParams{Thread: thread, Path: "sales.csv", Data: new([]byte("\uFEFFprice,item\r\n12.5,Tasse bleue\r\n30,Théière\r\n"))})
	before := browser.Call(s.engine, api.ThreadsGet, api.ThreadRef{Thread: thread}).Head

	s.script(writeReply("total.py", totalScript).And("write", map[string]string{"path": "test_total.py", "content": totalTest}),
		bashReply("python3 total.py >total.txt; cat total.txt"), bashReply("python3 -m unittest"),
		bashReply("git init -q && git add . && git commit -qm 'Add up the sales' && git show --stat --format=%s"), enginetest.Say("It is 42.50."))
	s.send("Total it, test it and commit it.")
	for results := 3; results <= 5; results++ {
		s.WaitFor(`document.querySelectorAll(".step:is(.ok, .error)").length >= ` + browser.Literal(results))
	}
	s.wantAnswer("It is 42.50.")
	results := strings.Join(s.lastRequest().Results(), "\n")
	for _, want := range []string{"42.5\n", "Ran 1 test", "\nOK", "Add up the sales", "4 files changed"} {
		if !strings.Contains(results, want) {
			s.t.Errorf("%q is missing from the results:\n%s", want, results)
		}
	}
	s.wantFile("total.txt", "42.5\n")
	s.wantFile(".git/HEAD", "ref: refs/heads/main\n")
	s.look("commands-done")
	browser.Call(s.engine, api.ThreadsRewind, api.RewindParams{Thread: thread, Revision: before})
	if left := browser.Call(s.engine, api.FilesList, api.FilesParams{Thread: thread}).Files; len(left) != 1 || left[0].Path != "sales.csv" {
		s.t.Errorf("the rewind left %+v", left)
	}

	s.script(enginetest.Call("bash", map[string]any{"command": "echo 'Watching the files'; sleep 600", "background": true}),
		bashReply(`echo half >report.txt; printf 'Row 1\n<i>10%%\r50%%</i>'; sleep 600`))
	s.send("Watch, and write a report.")
	s.wantTexts(".live-output", "Row 1\n50%</i>")
	s.ClickCSS(".job summary")
	s.wantTexts(".job .live-output", "Watching the files")
	s.look("commands-running")
	s.ClickCSS(".stop")
	s.WaitText("Not in your files: report.txt")
	s.ClickCSS(".job > button")
	s.wantTexts(".job .note", "Stopped")
	s.look("commands-aside")
	s.Click("Apply")
	s.WaitNoText("Changes kept aside")
	s.wantFile("report.txt", "half\n")
	s.fromMenu("Jobs")
	s.wantTexts("dialog .job .note", "Stopped")
	s.look("jobs")
}
