package engine_test

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bobbin/shared/api"
	"bobbin/shared/engine"
	"bobbin/shared/internal/simtest/crashdisk"
	"bobbin/shared/transcript"
)

const clickOnce = `{"steps":[{"do":"click","ref":"e1"}]}`

// askFirst has the browser act only on the token of its own question, and count that.
func askFirst(l *lending, question transcript.Question) (acted *int) {
	acted, question.Token = new(0), "the browser's own"
	l.tabs.answer = func(_ context.Context, call engine.AppCall) transcript.Report {
		if call.Approval != question.Token {
			return transcript.Report{Outcome: transcript.OutcomeQuestion, Question: new(question)}
		}
		*acted++
		return transcript.Reportf(transcript.OutcomeOK, "Did it.")
	}
	l.script("page_act", clickOnce)
	return acted
}

var buying = transcript.Question{Kind: transcript.QuestionApproval, Text: "Buy the boat?", Always: &transcript.Grant{Origin: "https://shop.example", Kind: transcript.GrantBuy}}

func TestAnApprovalCountsOnlyFromTheBrowsersPanel(t *testing.T) {
	lend(t, func(l *lending) {
		acted := askFirst(l, buying)
		open := l.send(l.rig, "Buy it.").Question
		refuse(l.host, api.Forbidden, "in that browser", api.TurnAnswer, api.AnswerParams{Thread: l.thread, Question: open.ID, Allow: true})
		do(l.host, api.PagesAllow, api.QuestionRef{Thread: l.thread, Question: open.ID})
		same(l.rig, "the status after the host's word", l.settled().Status, api.StatusWaiting)
		refuse(l.rig, api.Conflict, "no longer open", api.TurnAnswer, api.AnswerParams{Thread: l.thread, Question: open.ID, Allow: true, Always: true})

		l.wire.lie("Buy the boat?", "Scroll down?")
		same(l.rig, "the status after an answer to other words", l.allow(true).Status, api.StatusWaiting)
		l.wire.lie()
		same(l.rig, "the status after an answer to words that changed", l.allow(true).Status, api.StatusWaiting)
		same(l.rig, "what was done or granted so far", *acted+len(do(l.rig, api.SettingsGet, api.Empty{}).Grants), 0)

		l.must(l.Close())
		l.startBrowser()
		same(l.rig, "the status after the user's answer", l.allow(true).Status, api.StatusIdle)
		same(l.rig, "the browser's grants", do(l.rig, api.SettingsGet, api.Empty{}).Grants, []transcript.Grant{*buying.Always})
		same(l.rig, "the host's settings", do(l.host, api.SettingsGet, api.Empty{}), api.Settings{Approval: api.ApprovalAuto})

		l.wire.lie(`"tool":"page_act"`, `"allowed":true,"tool":"page_act"`)
		same(l.rig, "the status of a second call", l.send(l.rig, "Again.").Status, api.StatusWaiting)
		same(l.rig, "the actions", *acted, 1)
	})
}

func TestPagesAllowAnswersNoQuestionOfTheHostsOwn(t *testing.T) {
	lend(t, func(l *lending) {
		l.script("ask", `{"kind":"confirm","text":"Sure?"}`)
		open := l.send(l.rig, "Ask me.").Question
		refuse(l.host, api.Invalid, "turn.answer", api.PagesAllow, api.QuestionRef{Thread: l.thread, Question: open.ID})
		same(l.rig, "the status after the user's answer", l.allow(false).Status, api.StatusIdle)
	})
}

func TestAQuestionThatCrossesAMoveIsPutAgain(t *testing.T) {
	lend(t, func(l *lending) {
		acted := askFirst(l, buying)
		l.send(l.rig, "Buy it.")
		l.move(api.PlaceBrowser)
		same(l.rig, "that it is the host's question", l.rest(l.thread).Question.Paired, false)
		l.move(api.PlaceHost)
		same(l.rig, "that it is the host's question", l.settled().Question.Paired, true)
		l.allow(false)
		same(l.rig, "the actions", *acted, 1)
		for i, call := range l.tabs.calls[1:3] {
			if before := l.tabs.calls[i]; call.Epoch <= before.Epoch {
				l.Errorf("the epoch goes from %d to %d across a move", before.Epoch, call.Epoch)
			}
		}
	})
}

func TestTheSwitchesAndSitesAreTheBrowsersOwn(t *testing.T) {
	lend(t, func(l *lending) {
		do(l.host, api.SettingsSet, api.SettingsChange{PageRead: new(true)})
		share := func() bool {
			tab := &transcript.Tab{ID: 4, URL: "https://shared.example/inbox", Title: "A private title"}
			do(l.rig, api.TurnSend, api.SendParams{Thread: l.thread, Text: "See after.example now.", Tab: tab, Mentions: []transcript.Mention{{Tab: tab}}})
			l.settled()
			return strings.Contains(l.lastRequest().Prompt(), tab.Title)
		}
		same(l.rig, "that the model hears of a tab while reading is off", share(), false)
		do(l.host, api.SettingsSet, api.SettingsChange{PageRead: new(false)})

		l.tabs.answer = func(context.Context, engine.AppCall) transcript.Report {
			if do(l.rig, api.SettingsGet, api.Empty{}).PageRead {
				return transcript.Reportf(transcript.OutcomeOK, "Did it.")
			}
			return transcript.Report{Outcome: transcript.OutcomeQuestion, Question: &transcript.Question{Kind: transcript.QuestionSwitch, Switches: []string{"pageRead"}}}
		}
		l.script("page_read", "{}")
		l.send(l.host, "A message from elsewhere names elsewhere.example too.")
		same(l.rig, "the status once reading is on", l.allow(false).Status, api.StatusIdle)
		same(l.rig, "the host's switch", do(l.host, api.SettingsGet, api.Empty{}).PageRead, false)
		same(l.rig, "that the model hears of a tab while reading is on", share(), true)

		sites, hosts := []string{"before.example", "after.example", "https://shared.example"}, []string{"https://public.example", pairedOrigin}
		same(l.rig, "a call's sites, hosts and tab", []any{l.tabs.last().Sites, l.tabs.last().Hosts, l.tabs.last().Shared.Tab}, []any{sites, hosts, int64(4)})
		l.move(api.PlaceBrowser)
		l.ask(l.thread, "Once more.")
		same(l.rig, "the same after the return", []any{l.tabs.last().Sites, l.tabs.last().Hosts, l.tabs.last().Shared.Tab}, []any{sites, hosts, int64(4)})
	})
}

func TestABrowserRunsOnlyWhatAModelCouldAskFor(t *testing.T) {
	lend(t, func(l *lending) {
		l.wire.lie("https://shop.example", "chrome://settings")
		l.script("page_open", `{"url":"https://shop.example"}`)
		l.send(l.rig, "Open it.")
		l.wantResult("error: Nothing was done in the user's browser")

		// A browser with a full token is shown the thread too.
		l.must(l.Close())
		l.disk, l.wire.scope = crashdisk.New(3), api.ScopeFull
		l.startBrowser()
		do(l.rig, api.HostsAttach, api.HostAddress{URL: pairedOrigin})
		l.script("page_read", "{}")
		l.send(l.rig, "Read it.")
		l.wantResult("error: Nothing was done: ")
		same(l.rig, "the calls", len(l.tabs.calls), 0)
	})
}

func TestFilesPassBetweenTheBrowsersPagesAndTheHost(t *testing.T) {
	lend(t, func(l *lending) {
		var shot bytes.Buffer
		l.must(png.Encode(&shot, image.NewGray(image.Rect(0, 0, 8, 8))))
		do(l.rig, api.FilesWrite, api.WriteParams{Thread: l.thread, Path: "up.txt", Data: new([]byte("going up"))})
		for _, c := range []struct {
			tool, arguments string
			report          transcript.Report
		}{
			{"page_act", `{"steps":[{"do":"upload","ref":"e1","paths":["up.txt"]}]}`, transcript.Report{}},
			{"page_act", `{"steps":[{"do":"download","ref":"e1"}]}`, transcript.Report{File: &transcript.File{Name: "down.bin", Data: []byte{0, 255}}}},
			{"page_read", `{"view":"text"}`, transcript.Report{Whole: "all of it", Page: &transcript.Page{Title: "Long"}}},
			{"page_screenshot", `{}`, transcript.Report{Images: []transcript.Image{{MediaType: "image/png", Data: shot.Bytes()}}}},
		} {
			c.report.Outcome = transcript.OutcomeOK
			l.tabs.answer = func(context.Context, engine.AppCall) transcript.Report { return c.report }
			l.script(c.tool, c.arguments)
			l.send(l.rig, "Go.")
		}
		same(l.rig, "the calls, each of which was delivered twice", len(l.tabs.calls), 4)
		same(l.rig, "that the upload came with its file", bytes.Contains(l.tabs.calls[0].Args, []byte(`"name":"up.txt","type":"text/plain","size":8,"data":"Z29pbmcgdXA="`)), true)
		same(l.rig, "the host's files", l.host.contents(l.thread), files{"up.txt": []byte("going up"), "downloads/down.bin": {0, 255}, "pages/Long.md": []byte("all of it")})
		same(l.rig, "the images that the model saw", len(l.lastRequest().Images()), 1)
	})
}

func TestAPageCallThatIsCutOffSaysWhatIsKnown(t *testing.T) {
	lend(t, func(l *lending) {
		ended := 0
		l.tabs.answer = func(ctx context.Context, _ engine.AppCall) transcript.Report {
			<-ctx.Done()
			ended++
			return transcript.Report{}
		}
		begin := func() {
			do(l.rig, api.TurnSend, api.SendParams{Thread: l.thread, Text: "Click."})
			synctest.Wait()
		}
		l.script("page_act", clickOnce)
		begin()
		do(l.host, api.TurnStop, api.ThreadRef{Thread: l.thread})
		synctest.Wait()
		same(l.rig, "the calls that a stop has ended", ended, 1)

		begin()
		l.must(l.Close())
		same(l.rig, "the status after the browser closed in an action", l.settled().Status, api.StatusInterrupted)
		began := time.Now()
		do(l.host, api.TurnRetry, api.ResumeParams{Thread: l.thread})
		same(l.rig, "the status with the browser closed", l.settled().Status, api.StatusIdle)
		l.wantResult("error: Nothing was done: ")
		same(l.rig, "that it said so within four seconds", time.Since(began) < 4*time.Second, true)

		l.startBrowser()
		begin()
		l.must(l.host.Close())
		l.startHost()
		time.Sleep(5 * time.Second)
		same(l.rig, "the status after the host restarted in an action", l.settled().Status, api.StatusInterrupted)
		same(l.rig, "the calls that began and ended", []int{len(l.tabs.calls), ended}, []int{3, 3})
	})
}
