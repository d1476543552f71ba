package companion_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/shared/api"
	"bobbin/shared/enginetest"
)

func TestAThreadMovesToTheHostAndBack(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	ask(p, api.SettingsSet, api.SettingsChange{Instructions: new("Write in Welsh."), ThreadLimit: new(5.0)})
	id := p.newThread()
	ref, toHost := api.ThreadRef{Thread: id}, api.MoveParams{Thread: id, To: api.PlaceHost}
	ask(p, api.FilesWrite, api.WriteParams{Thread: id, Path: "a.txt", Data: new([]byte("first"))})
	p.say(id, "One")
	early := ask(p, api.ThreadsGet, ref).Head
	p.say(id, "Left behind")
	ask(p, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: early})

	p.same("the obstacle", ask(p, api.ThreadsCheckMove, toHost).Obstacles[0].Kind, api.ObstacleConnection)
	p.same("a move past it", refusal(p.browser, api.ThreadsMove, toHost), api.Conflict)
	ask(p, api.HostsCopyConnection, api.ConnectionRef{Connection: "c"})
	check := ask(p, api.ThreadsCheckMove, toHost)
	p.same("the check", []any{check.Obstacles, check.NoKey, check.Bytes > 0}, []any{[]api.Obstacle{}, false, true})

	// The browser makes the first request of this turn, and the host runs the call and makes the second.
	here, there := enginetest.NewGate(), enginetest.NewGate()
	first, second := enginetest.Call("write", map[string]string{"path": "b.txt", "content": "second"}), enginetest.Say("Written.")
	first.Hold, second.Hold = here, there
	p.model.SetScript(enginetest.Sequence(first, second, enginetest.Say("Back.")))
	ask(p, api.TurnSend, api.SendParams{Thread: id, Text: "Two"})
	<-here.Reached()
	go func() {
		defer here.Open()
		for p.Context().Err() == nil && !slices.ContainsFunc(p.browser.Events(), func(e api.Event) bool { return e.State != nil && e.State.Moving != "" }) {
			_, _ = api.HostsGet.Call(p.Context(), p.browser, api.Empty{})
		}
	}()
	moved := p.move(id, api.PlaceHost)
	p.same("the moved thread", []any{moved.ID, moved.Place, moved.Status, moved.SpendLimit}, []any{id, api.PlaceHost, api.StatusRunning, 5.0})
	<-there.Reached()
	p.browser.Kill()
	there.Open()
	p.eventually("the host ends the turn", func() bool { return call(p.host, api.ThreadsGet, ref).Status == api.StatusIdle })
	p.same("the instructions on the host", strings.Count(p.model.Requests()[3].System, "Write in Welsh."), 1)

	p.startBrowser()
	p.same("a forwarded read", p.read(id, "b.txt"), "second")
	listed := ask(p, api.ThreadsList, api.Empty{}).Threads
	p.same("the list", []any{len(listed), listed[0].Place, listed[0].Status}, []any{1, api.PlaceHost, api.StatusIdle})
	p.say(id, "One") // Its request id has been seen.
	spend := api.SpendParams{SpendFilter: api.SpendFilter{Thread: id}}
	spent := ask(p, api.SpendGet, spend).Total
	p.same("the requests, and those of unknown cost", []int64{spent.Requests, spent.Unknown}, []int64{4, 0})

	back := p.move(id, api.PlaceBrowser)
	p.same("the thread that is back", []any{back.Place, back.Moving, back.Status, back.SpendLimit}, []any{api.Place(""), api.Place(""), api.StatusIdle, 0.0})
	p.same("the host's copy", call(p.host, api.ThreadsGet, ref).Status, api.StatusMoved)
	p.same("a write to it", refusal(p.host, api.TurnSend, api.SendParams{Thread: id, Text: "Hello?"}), api.Conflict)
	p.same("all that the browser has spent", ask(p, api.SpendGet, api.SpendParams{}).Total, spent)
	p.say(id, "Three")
	p.same("the messages", p.texts(id), []string{"One", "Done.", "Two", "Written.", "Three", "Back."})

	p.move(id, api.PlaceHost)
	p.same("the requests after a second move", ask(p, api.SpendGet, spend).Total.Requests, int64(5))
	ask(p, api.ThreadsRewind, api.RewindParams{Thread: id, Revision: ask(p, api.ThreadsLines, ref).Lines[0].Revision})
	p.same("the line that was left before the move", p.texts(id), []string{"One", "Done.", "Left behind", "Done."})
	p.move(id, api.PlaceBrowser)
	p.same("the findings", ask(p, api.StorageCheck, api.CheckParams{}).Findings, []api.Finding{})
	for _, dir := range []string{p.dir, p.host.dir} {
		must(0, filepath.WalkDir(filepath.Join(dir, "store"), func(path string, _ fs.DirEntry, _ error) error {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(modelKey)) || bytes.Contains(content, []byte(p.host.token)) {
				t.Errorf("%s holds a secret", path)
			}
			return nil
		}))
	}

	ask(p, api.ThreadsDelete, ref)
	p.eventually("the host's sealed copy is deleted too", func() bool { return len(call(p.host, api.ThreadsList, api.Empty{}).Threads) == 0 })
}

func TestAMoveEndsOrAwaitsJobsAndTheTerminal(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	if !slices.Contains(ask(p, api.HostsGet, api.Empty{}).Capabilities, "sandbox") {
		t.Skip("there is no sandbox")
	}
	ask(p, api.HostsCopyConnection, api.ConnectionRef{Connection: "c"})
	id := p.newThread()
	ref := api.ThreadRef{Thread: id}
	awaitOutput := func(source, text string) {
		p.eventually("the command has printed "+text, func() bool {
			return bytes.Contains(ask(p, api.OutputRead, api.OutputParams{Thread: id, Source: source}).Data, []byte(text))
		})
	}
	job := func(command string) api.Job {
		p.model.SetScript(enginetest.Sequence(enginetest.Call("bash", map[string]any{"command": command, "background": true}), enginetest.Say("Started.")))
		p.say(id, command)
		return ask(p, api.JobsList, ref).Jobs[0]
	}
	awaitOutput(job("echo half > half.txt; echo up 2; sleep 600").Source, "up 2")
	terminal := ask(p, api.TerminalOpen, api.TerminalParams{Thread: id, Columns: 80, Rows: 24})
	// What a line that is typed ahead has written so far would be saved with the first prompt.
	awaitOutput(terminal.Source, " $ ")
	ask(p, api.TerminalType, api.TerminalWrite{Thread: id, Data: []byte("echo typed > typed.txt; echo up $((1+1)); sleep 600\n")})
	awaitOutput(terminal.Source, "up 2")
	check := ask(p, api.ThreadsCheckMove, api.MoveParams{Thread: id, To: api.PlaceHost})
	p.same("what runs", []any{check.Jobs, check.Terminal}, []any{1, true})
	p.move(id, api.PlaceHost)
	p.same("the job, and what is kept aside", []any{ask(p, api.JobsList, ref).Jobs[0].Status, len(ask(p, api.AsidesList, ref).Asides)}, []any{api.JobStopped, 2})

	job("sleep 0.5; echo whole > whole.txt")
	ask(p, api.ThreadsMove, api.MoveParams{Thread: id, To: api.PlaceBrowser, WaitForJobs: true})
	p.same("an awaited job's file", p.read(id, "whole.txt"), "whole\n")
}
