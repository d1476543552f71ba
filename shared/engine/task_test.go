package engine_test

import (
	"testing"

	"bobbin/shared/enginetest"
)

func TestAReportThatWasCutShortSaysSo(t *testing.T) {
	r := openRig(t, nil)
	clipped := enginetest.Reply{Text: []string{"The hotels are: 1."}, Clipped: true}
	r.ask(r.scripted(enginetest.Call("task", `{"do":"start","prompts":["List."]}`), clipped, enginetest.Say("Done.")), "Go.")
	r.wantIn(r.lastRequest().Last().Text, "cut short by the model's output limit", "The hotels are: 1.")
}
