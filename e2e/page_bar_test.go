package e2e

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/transcript"
)

// startDisplay runs an X server until the test ends, and returns the variable that names it.
func startDisplay(t *testing.T) string {
	for _, program := range []string{"Xvfb", "xdotool"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("Only a mouse can close the debugging bar, and that needs %s.", program)
		}
	}
	server := exec.CommandContext(t.Context(), "Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp")
	// An interrupt lets it remove its socket.
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("Xvfb named no display: %v", err)
	}
	return "DISPLAY=:" + strings.TrimSpace(number)
}

func TestClosingTheDebuggingBarStopsWorkInTheTab(t *testing.T) {
	t.Parallel()
	display := startDisplay(t)
	b := browser.Launch(t, chromedp.Flag("headless", false), chromedp.Flag("ozone-platform", "x11"), chromedp.Env(display))
	a := newPageAgent(t, b, b.Connect())
	a.share(a.site.page("/page", `<button onclick="report('one')">One</button><button onclick="report('two')">Two</button>`))
	page := a.read(pageArgs{}).ok()
	a.act(clickOn(page.ref("One"))).ok()
	// This keeps the bar up between turns.
	a.call("page_log", pageArgs{"log": "network"}).ok()

	browser.Eventually(t, "the bar to close", func() error {
		if browser.Eval[bool](a.e.Page, `chrome.storage.session.get("pages.closedBars").then((kept) => "pages.closedBars" in kept)`) {
			return nil
		}
		// The bar lies just above the page, with its cross at the right.
		x, y, _ := strings.Cut(a.inPage(`[screenX + outerWidth - 30, screenY + outerHeight - innerHeight - 30]`), ",")
		click := exec.CommandContext(t.Context(), "xdotool", "mousemove", x, y, "click", "1", "sleep", "0.5")
		click.Env = append(os.Environ(), display)
		return errors.Join(click.Run(), errors.New("it is open after a click at "+x+", "+y))
	})

	a.begin("page_act", pageSteps(clickOn(page.ref("Two"))))
	question := a.question(transcript.QuestionApproval)
	if !strings.Contains(question.Text, "You closed the debugging bar") {
		t.Errorf("The question is %q.", question.Text)
	}
	a.answer(question, false)
	a.finish().is("denied:")
	a.wantReports("one")

	a.begin("page_act", pageSteps(clickOn(page.ref("Two"))))
	a.answer(a.question(transcript.QuestionApproval), true)
	a.finish().ok()
	a.wantReports("one", "two")
}
