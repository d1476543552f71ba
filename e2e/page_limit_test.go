package e2e

import (
	"slices"
	"strings"
	"testing"

	"bobbin/e2e/internal/browser"
	"bobbin/shared/api"
)

// The calls run side by side, since each waits out most of the limit.
func TestPageTimeLimit(t *testing.T) {
	t.Parallel()
	b := browser.Launch(t)
	e := b.Connect()
	silent, frozen, slow := newPageAgent(t, b, e), newPageAgent(t, b, e), newPageAgent(t, b, e)
	for _, a := range []*pageAgent{silent, frozen, slow} {
		a.site.hold("/stall")
		t.Cleanup(a.closeTabs)
	}
	// A site of its own has a process of its own, so it freezes no other tab.
	frozen.site.url = strings.Replace(frozen.site.url, "127.0.0.1", "frozen.localhost", 1)
	freeze := frozen.open(`<button onclick="const request = new XMLHttpRequest(); request.open('GET', '/stall', false); request.send()">Go</button>`)
	wait := slow.open(`<button onclick="fetch('/stall?' + touched.length)">Go</button>`)

	silent.begin("page_open", pageArgs{"url": silent.site.url + "/stall"})
	frozen.begin("page_act", pageSteps(clickOn(freeze.ref("Go"))))
	slow.begin("page_act", pageSteps(slices.Repeat([]pageArgs{clickOn(wait.ref("Go"))}, 10)...))

	silent.finish().fails("did not answer in time")
	if silent.tabCount() != 0 {
		t.Error("The tab that never loaded is still open.")
	}
	done := slow.finish().fails("28 seconds were nearly over").number("error: Step ") - 1
	slow.wantTouched(slices.Repeat([]string{"mousedown button", "click button"}, done)...)
	if reason := frozen.rest(api.StatusInterrupted).Reason; !strings.Contains(reason, "took more than 28 seconds") {
		t.Errorf("The click that froze its page ended with %q.", reason)
	}
}
